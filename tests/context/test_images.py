"""The size of an image."""

import asyncio
import struct
import sys
import threading
import zlib
from base64 import b64encode

import pytest
from PIL import Image

from governor_core import ContextBudget, GovernorWarning, ImageTool
from governor_core.context import resize
from tests.support.pictures import as_url, block, from_url, noise, plain

LEAST = 64 * 1024


@pytest.fixture
def view(make):
    def view(url, region=None, **options):
        budget = ContextBudget(**{"image_tools": {"view": ImageTool("path", region="region")}, **options})
        return (
            make(context=budget)
            .session()
            .call("view", {"path": "a", "region": region}, lambda path, region: block(url))
        )

    return view


def shown(outcome):
    return from_url(outcome.parts[0].url).convert("RGBA")


@pytest.mark.parametrize(
    "url",
    [plain(1568, 10), "https://127.0.0.1:1/huge.png", "file:///etc/hostname"],
    ids=["small", "url", "file"],
)
def test_one_that_fits_or_is_only_an_address_passes_untouched(view, url):
    outcome = view(url)
    assert outcome.parts is None and outcome.notice is None and outcome.value == block(url)


def test_quality_goes_before_pixels(view):
    outcome = view(as_url(noise(500, 400)))
    assert len(outcome.parts[0].url) <= 256 * 1024 and shown(outcome).size == (500, 400)


def test_it_shrinks_no_more_than_it_must_and_the_model_is_told(view):
    outcome = view(as_url(noise(1000, 800)), image_bytes=LEAST)
    (image, note), width = outcome.parts, shown(outcome).width
    assert 0.93 * LEAST < len(image.url) <= LEAST
    assert f"1000 x 800 px, and is shown at {width / 1000:.0%} scale" in note and "region=[left, top" in note
    assert shown(view(plain(3136, 200))).size == (1568, 100)


@pytest.mark.parametrize("region", [[3000, 0, 9999, 100], "3000, 0, 3136, 100"])
def test_it_is_cropped_before_it_is_scaled(view, region):
    image = Image.new("RGB", (3136, 200), "red")
    image.paste("blue", (3000, 0, 3136, 100))
    outcome = view(as_url(image), region)
    assert shown(outcome).getcolors() == [(136 * 100, (0, 0, 255, 255))] and "100% scale" in outcome.parts[1]


def test_a_tool_that_crops_is_not_cropped_again(view):
    assert (
        view(
            plain(10, 10),
            [50, 50, 60, 60],
            image_tools={"v*": ImageTool("path", region="region", crops=True)},
        ).parts
        is None
    )


def wide(mode, colour):
    return Image.new(mode, (1600, 20), colour)


def turned():
    image, exif = wide("RGB", "red"), Image.Exif()
    image.paste("blue", (0, 0, 800, 20))
    exif[0x0112] = 8  # what is on the left belongs at the bottom
    return as_url(image, "JPEG", exif=exif)


@pytest.mark.parametrize(
    ("make_url", "corner"),
    [
        (turned, (255, 0, 0, 255)),
        (lambda: as_url(wide("RGBA", (0, 0, 0, 0))), (0, 0, 0, 0)),
        (lambda: as_url(wide("LA", (128, 128))), (128, 128, 128, 128)),
        (lambda: as_url(wide("RGB", "blue").quantize()), (0, 0, 255, 255)),
        (lambda: as_url(wide("P", 0), transparency=0), (0, 0, 0, 0)),
        (lambda: as_url(wide("CMYK", (255, 0, 0, 0)), "JPEG"), (0, 255, 255, 255)),
        (lambda: as_url(wide("I;16", 32896)), (128, 128, 128, 255)),
        (lambda: as_url(wide("1", 1), "BMP"), (255, 255, 255, 255)),
        (
            lambda: as_url(wide("RGB", "red"), "GIF", save_all=True, append_images=[wide("RGB", "blue")]),
            (255, 0, 0, 255),
        ),
    ],
    ids=["exif", "alpha", "grey alpha", "palette", "clear palette", "cmyk", "16-bit", "1-bit", "animation"],
)
def test_kinds_of_image(view, make_url, corner, request):
    outcome = view(make_url())
    assert shown(outcome).getpixel((2, 2)) == pytest.approx(corner, abs=3)
    assert shown(outcome).size == ((20, 1568) if "exif" in request.node.name else (1568, 20))
    assert ("first frame" in outcome.parts[1]) == ("animation" in request.node.name)


def test_where_transparency_must_go_it_becomes_white(view):
    image = noise(700, 700).convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 100, 100))
    assert min(shown(view(as_url(image), image_bytes=LEAST)).getpixel((5, 5))) > 250


def header_of(width, height):
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)), (b"IDAT", b"")]
    data = b"".join(
        struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        for name, body in chunks
    )
    return "data:image/png;base64," + b64encode(b"\x89PNG\r\n\x1a\n" + data).decode()


@pytest.mark.parametrize(
    ("url", "region", "said"),
    [
        (as_url(noise(50, 50))[:2000], None, "damaged"),
        ("data:image/png;base64,é", None, "damaged"),
        ("data:image/svg+xml;base64,PHN2Zy8+", None, "is not a PNG"),
        (header_of(8000, 8000), None, "the limit is 50,000,000"),
        (header_of(90_000, 90_000), None, "limit of 50,000,000"),
        (plain(10, 10), [20, 20, 30, 30], "outside its 10 x 10 pixels"),
        (plain(10, 10), "top left", "four numbers"),
    ],
    ids=lambda given: str(given)[:12],
)
def test_a_bad_image_is_a_clear_error(view, url, region, said):
    outcome = view(url, region)
    assert (
        outcome.failed
        and not outcome.has_value
        and outcome.notice.startswith("Error:")
        and said in outcome.notice
    )


async def test_the_work_is_done_once_and_off_the_event_loop(make, monkeypatch):
    threads, fit = [], resize.fit
    monkeypatch.setattr(resize, "fit", lambda *given: threads.append(threading.get_ident()) or fit(*given))

    async def view():
        return block(plain(3136, 200))

    gov = make(context=ContextBudget())
    outcomes = await asyncio.gather(*(gov.session().acall("view", {}, view) for _ in range(6)))
    assert len({outcome.parts[0].url for outcome in outcomes}) == len(threads) == 1 and threads != [
        threading.get_ident()
    ]


@pytest.mark.parametrize(("given", "taken"), [(1, LEAST), (10**9, 4 * 1024 * 1024)])
def test_image_bytes_is_clamped_with_a_warning(given, taken):
    with pytest.warns(GovernorWarning, match="image_bytes"):
        assert ContextBudget(image_bytes=given).image_bytes == taken


def test_without_pillow_images_pass_with_a_warning(view, monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.warns(GovernorWarning, match="'images' extra"):
        assert view(plain(3136, 200)).parts is None


def test_an_image_in_an_error_result_is_fitted_too(make):
    failure = [{"type": "text", "text": "Error: no such button"}, *block(plain(3136, 200))]
    outcome = make(context=ContextBudget()).session().call("click", {}, lambda: failure)
    assert outcome.failed and from_url(outcome.parts[1].url).size == (1568, 100)


@pytest.mark.parametrize(
    "value",
    [
        "data:image/svg+xml;utf8,<svg/>",
        {"type": "image", "data": "nginx"},
        [{"type": "image", "data": "nginx"}],
    ],
)
def test_text_and_records_that_only_mention_images_are_left_alone(make, value):
    outcome = make(context=ContextBudget()).session().call("get", {}, lambda: value)
    assert (outcome.value, outcome.parts, outcome.notice) == (value, None, None)


def test_a_crop_of_a_16_bit_image_keeps_its_brightness(view):
    image = Image.new("I;16", (100, 100), 60_000)
    image.paste(Image.new("I;16", (50, 50), 4000))
    assert shown(view(as_url(image), [0, 0, 20, 20])).getpixel((1, 1))[0] == 15
