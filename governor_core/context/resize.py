"""Scales and re-encodes an image to fit a size limit in bytes. This module needs Pillow."""

import base64
import io
from collections.abc import Callable, Iterator

from PIL import Image, ImageOps, ImageStat

from governor_core.context.fitted import BadImage, Fitted, Region

LONG_EDGE = 1568

_PASS_THROUGH_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_READABLE_FORMATS = (*_PASS_THROUGH_FORMATS, "BMP", "TIFF")
_MIN_QUALITY = 40
_EXIF_ORIENTATION = 0x0112


def fit(data: bytes, length: int, region: Region | None, max_bytes: int, max_pixels: int) -> Fitted:
    """Crops an image to `region` and shrinks it until its data URL fits in `max_bytes`.

    `length` is the length of the original data URL. Raises `BadImage` if the image cannot be shown.
    """
    try:
        with Image.open(io.BytesIO(data), formats=_READABLE_FORMATS) as opened:
            if opened.width * opened.height > max_pixels:
                raise BadImage(
                    f"it has {opened.width} x {opened.height} pixels, and the limit is {max_pixels:,}"
                )
            opened.load()
            is_small = length <= max_bytes and max(opened.size) <= LONG_EDGE
            if region is None and is_small and opened.format in _PASS_THROUGH_FORMATS:
                return Fitted(None, opened.size, opened.size)
            is_animated = getattr(opened, "n_frames", 1) > 1 and opened.format != "MPO"
            image = (
                ImageOps.exif_transpose(opened) if opened.getexif().get(_EXIF_ORIENTATION, 1) != 1 else opened
            )
            image, whole = _to_8_bit(image), image.size
            region = region and _clamp(region, whole)
            url, shown = _encode_to_fit(image.crop(region) if region else image, max_bytes)
            return Fitted(url, whole, shown, region, is_animated)
    except BadImage:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise BadImage(f"it has more pixels than the limit of {max_pixels:,}") from None
    except Exception as error:  # each decoder raises its own type of error
        raise BadImage("it is damaged, or is not a PNG, JPEG, GIF, WebP, BMP or TIFF") from error


def _clamp(region: Region, size: tuple[int, int]) -> Region:
    """Clamps a region to the image. Raises `BadImage` if no pixels are left."""
    left, top, right, bottom = (
        min(max(edge, 0), limit) for edge, limit in zip(region, size * 2, strict=True)
    )
    if left >= right or top >= bottom:
        raise BadImage(f"the region {list(region)} is empty or outside its {size[0]} x {size[1]} pixels")
    return left, top, right, bottom


def _to_8_bit(image: Image.Image) -> Image.Image:
    """Converts an image to 8-bit RGB, or to RGBA if any of it is transparent."""
    if image.mode.startswith("I") or image.mode == "F":  # a direct conversion clips these to white
        image = image.convert("F")
        top = float(image.getextrema()[1])  # type: ignore[arg-type]
        scale = 255 / (1 if top <= 1 else 255 if top <= 255 else max(top, 65535) if top > 4095 else 4095)
        return image.point(lambda value: value * scale).convert("RGB")
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    return image.convert("RGB") if image.getchannel("A").getextrema() == (255, 255) else image


def _encode_to_fit(image: Image.Image, max_bytes: int) -> tuple[str, tuple[int, int]]:
    """Returns a data URL within `max_bytes`, and the image's size in pixels.

    Quality is lowered first. If that is not enough, a binary search finds the largest size that fits.
    """
    edge = min(max(image.size), LONG_EDGE)
    largest = _scaled(image, edge)
    for encode in _encoders(largest):
        if len(url := encode()) <= max_bytes:
            return url, largest.size
    flat, best, low, high = _flattened(largest), ("", (0, 0)), 0, edge
    while high - low > max(1, high // 100):
        middle = (low + high) // 2
        smaller = _scaled(flat, middle)
        if len(url := _jpeg(smaller, _MIN_QUALITY)) <= max_bytes:
            best, low = (url, smaller.size), middle
        else:
            high = middle
    return best


def _encoders(image: Image.Image) -> Iterator[Callable[[], str]]:
    """Yields functions that each encode the image as a data URL, from the best quality to the worst."""
    yield lambda: _data_url(image, "PNG")
    flat = _flattened(image)
    yield lambda: _jpeg(flat, 85)
    # Small text stays sharper in a 256-colour PNG than in a low-quality JPEG.
    yield lambda: _data_url(image.quantize(256, Image.Quantize.FASTOCTREE), "PNG")
    for quality in (70, 55, _MIN_QUALITY):
        yield lambda quality=quality: _jpeg(flat, quality)  # type: ignore[misc]


def _scaled(image: Image.Image, edge: int) -> Image.Image:
    """Scales an image down so that its longer side is at most `edge` pixels."""
    if edge >= max(image.size):
        return image
    width, height = (max(1, round(side * edge / max(image.size))) for side in image.size)
    return image.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=3)


def _flattened(image: Image.Image) -> Image.Image:
    """Replaces transparency with a white background, or a dark one if the content is nearly white."""
    if image.mode != "RGBA":
        return image
    content = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    background = Image.new(
        "RGB", image.size, "#202020" if content.count[0] and content.mean[0] > 220 else "white"
    )
    background.paste(image, mask=image)
    return background


def _jpeg(image: Image.Image, quality: int) -> str:
    # With `optimize`, Pillow's buffer has one byte a pixel, which a noisy image exceeds at high quality.
    if quality >= 85:
        return _data_url(image, "JPEG", quality=quality, subsampling=0)
    return _data_url(image, "JPEG", quality=quality, optimize=True)


def _data_url(image: Image.Image, format: str, **options: object) -> str:
    image.info = {}  # a colour profile or a comment could be larger than the picture itself
    image.save(file := io.BytesIO(), format, **options)
    return f"data:image/{format.lower()};base64,{base64.b64encode(file.getvalue()).decode()}"
