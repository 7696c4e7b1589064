"""Images for tests and benchmarks, drawn from a seed."""

import base64
import functools
import io
import random

from PIL import Image, ImageDraw, ImageFont

WORDS = (
    "order total shipped invoice refund customer address pending warehouse 2026-03-14 17.50 #48213".split()
)


def as_url(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return f"data:image/{format.lower()};base64,{base64.b64encode(file.getvalue()).decode()}"


def from_url(url):
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


def noise(width, height, seed=0):
    return Image.frombytes("RGB", (width, height), random.Random(seed).randbytes(3 * width * height))


@functools.cache
def plain(width, height, colour="red"):
    return as_url(Image.new("RGB", (width, height), colour))


def screenshot(seed, size=(1920, 1080)):
    """A page of small text beside a picture."""
    chance, page, font = random.Random(seed), Image.new("RGB", size, "white"), ImageFont.load_default(14)
    for top in range(10, size[1], 22):
        ImageDraw.Draw(page).text(
            (420, top), " ".join(chance.choices(WORDS, k=chance.randint(5, 22))), "black", font
        )
    page.paste(noise(40, 100, seed).resize((400, size[1]), Image.Resampling.BICUBIC))
    return page


def block(url):
    return [{"type": "input_image", "image_url": url}]
