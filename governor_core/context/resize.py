"""Fits an image to a number of bytes. It needs Pillow."""

import base64
import io
from collections.abc import Callable, Iterator

from PIL import Image, ImageOps, ImageStat

from governor_core.context.fitted import BadImage, Fitted, Region

LONG_EDGE = 1568

_SENT_AS_THEY_ARE = ("PNG", "JPEG", "GIF", "WEBP")
_READ = (*_SENT_AS_THEY_ARE, "BMP", "TIFF")
_LEAST_QUALITY = 40
_EXIF_ORIENTATION = 0x0112


def fit(data: bytes, length: int, region: Region | None, max_bytes: int, max_pixels: int) -> Fitted:
    """`length` is that of the image's data URL. Raises `BadImage`."""
    try:
        with Image.open(io.BytesIO(data), formats=_READ) as opened:
            if opened.width * opened.height > max_pixels:
                raise BadImage(
                    f"it has {opened.width} x {opened.height} pixels, and the limit is {max_pixels:,}"
                )
            opened.load()
            is_small = length <= max_bytes and max(opened.size) <= LONG_EDGE
            if region is None and is_small and opened.format in _SENT_AS_THEY_ARE:
                return Fitted(None, opened.size, opened.size)
            is_animated = getattr(opened, "n_frames", 1) > 1 and opened.format != "MPO"
            image = (
                ImageOps.exif_transpose(opened) if opened.getexif().get(_EXIF_ORIENTATION, 1) != 1 else opened
            )
            image, whole = _in_8_bits(image), image.size
            region = region and _within(region, whole)
            url, shown = _encoded(image.crop(region) if region else image, max_bytes)
            return Fitted(url, whole, shown, region, is_animated)
    except BadImage:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise BadImage(f"it has more pixels than the limit of {max_pixels:,}") from None
    except Exception as error:  # each decoder raises its own
        raise BadImage("it is damaged, or is no PNG, JPEG, GIF, WebP, BMP or TIFF") from error


def _within(region: Region, size: tuple[int, int]) -> Region:
    left, top, right, bottom = (
        min(max(edge, 0), limit) for edge, limit in zip(region, size * 2, strict=True)
    )
    if left >= right or top >= bottom:
        raise BadImage(f"the region {list(region)} holds none of its {size[0]} x {size[1]} pixels")
    return left, top, right, bottom


def _in_8_bits(image: Image.Image) -> Image.Image:
    """As RGB, or as RGBA if any of it is transparent."""
    if image.mode.startswith("I") or image.mode == "F":  # converting would clip these to white
        image = image.convert("F")
        top = float(image.getextrema()[1])  # type: ignore[arg-type]
        scale = 255 / (1 if top <= 1 else 255 if top <= 255 else max(top, 65535) if top > 4095 else 4095)
        return image.point(lambda value: value * scale).convert("RGB")
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    return image.convert("RGB") if image.getchannel("A").getextrema() == (255, 255) else image


def _encoded(image: Image.Image, max_bytes: int) -> tuple[str, tuple[int, int]]:
    """Gives up quality first, and then no more pixels than it must."""
    edge = min(max(image.size), LONG_EDGE)
    largest = _scaled(image, edge)
    for encode in _ways(largest):
        if len(url := encode()) <= max_bytes:
            return url, largest.size
    flat, best, low, high = _flattened(largest), ("", (0, 0)), 0, edge
    while high - low > max(1, high // 100):
        middle = (low + high) // 2
        smaller = _scaled(flat, middle)
        if len(url := _jpeg(smaller, _LEAST_QUALITY)) <= max_bytes:
            best, low = (url, smaller.size), middle
        else:
            high = middle
    return best


def _ways(image: Image.Image) -> Iterator[Callable[[], str]]:
    yield lambda: _url(image, "PNG")
    flat = _flattened(image)
    yield lambda: _jpeg(flat, 85)
    # Small text stays sharper in few colours than in a poor JPEG.
    yield lambda: _url(image.quantize(256, Image.Quantize.FASTOCTREE), "PNG")
    for quality in (70, 55, _LEAST_QUALITY):
        yield lambda quality=quality: _jpeg(flat, quality)  # type: ignore[misc]


def _scaled(image: Image.Image, edge: int) -> Image.Image:
    if edge >= max(image.size):
        return image
    width, height = (max(1, round(side * edge / max(image.size))) for side in image.size)
    return image.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=3)


def _flattened(image: Image.Image) -> Image.Image:
    """On white, unless what is drawn is itself nearly white."""
    if image.mode != "RGBA":
        return image
    drawn = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    ground = Image.new("RGB", image.size, "#202020" if drawn.count[0] and drawn.mean[0] > 220 else "white")
    ground.paste(image, mask=image)
    return ground


def _jpeg(image: Image.Image, quality: int) -> str:
    if quality >= 85:  # not optimised, for which Pillow allows only a byte a pixel, and noise takes more
        return _url(image, "JPEG", quality=quality, subsampling=0)
    return _url(image, "JPEG", quality=quality, optimize=True)


def _url(image: Image.Image, format: str, **options: object) -> str:
    image.info = {}  # a profile or a comment could take more room than the picture
    image.save(file := io.BytesIO(), format, **options)
    return f"data:image/{format.lower()};base64,{base64.b64encode(file.getvalue()).decode()}"
