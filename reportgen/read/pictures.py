"""Thumbnails of local picture files. Nothing is fetched, and a file that cannot be used gives the reason."""

import io
import os
import warnings
from pathlib import Path

from PIL import Image, ImageOps

from reportgen.findings.of_models import PictureFault
from reportgen.results.records import Picture

SIDE = 112  # pixels
_MOST_PIXELS = 50_000_000  # to decode; a JPEG is decoded at an eighth of its size
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "PPM")  # Some others would start an outside program.
_JPEG_QUALITY = 72


def thumbnail(folder: str, cell: str, other_folder: str | None = None) -> Picture | PictureFault:
    """Make a thumbnail of the file that a cell names, relative to `folder`.

    The data may be someone else's, so the file must lie under that folder or the other, once links are followed.
    """
    written = cell.strip().replace("\\", "/")
    if "://" in written or written.startswith(("//", "data:")):  # On Windows, //host/share is on the network.
        return "remote"
    try:
        path = Path(os.path.realpath(Path(folder, written)))
        allowed = [os.path.realpath(each) for each in (folder, other_folder) if each is not None]
        if not any(map(path.is_relative_to, allowed)):
            return "outside"
        return _thumbnail_of_file(path)
    except Image.DecompressionBombError:
        return "huge"
    except Exception:  # Pillow's decoders raise many kinds.
        return "damaged"


def _thumbnail_of_file(path: Path) -> Picture | PictureFault:
    """Decode a picture at no more than the size that is needed, turn it upright, and shrink it."""
    if not path.is_file():
        return "missing"
    with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as opened:
        opened.draft(None, (2 * SIDE, 2 * SIDE))
        if opened.width * opened.height > _MOST_PIXELS:
            return "huge"
        image = _opaque(ImageOps.exif_transpose(opened))
        image.thumbnail((SIDE, SIDE))
        return _encoded(image)


def _opaque(image: Image.Image) -> Image.Image:
    """Give a picture eight bits a channel, on white."""
    if image.mode == "F" or image.mode.startswith("I"):
        return _stretched_to_eight_bits(image)
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    is_grey = image.mode in ("1", "L")
    return image.convert("L" if is_grey else "RGB")


def _stretched_to_eight_bits(image: Image.Image) -> Image.Image:
    """Map a deep grey picture's darkest value to black and its lightest to white. Medical scans use few of theirs."""
    image = image.convert("F")
    low, high = image.getextrema()
    scale = 255 / (high - low or 1)  # type: ignore[operator]
    return image.point(lambda value: value * scale - low * scale).convert("L")  # type: ignore[operator]


def _encoded(image: Image.Image) -> Picture:
    """Encode the pixels alone, in the format that is smaller."""
    image.info.clear()
    png = io.BytesIO()
    image.save(png, "PNG", optimize=True)
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=_JPEG_QUALITY, optimize=True)
    if png.tell() <= jpeg.tell():
        return Picture("png", png.getvalue())
    return Picture("jpeg", jpeg.getvalue())
