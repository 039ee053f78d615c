"""Thumbnails of local picture files. Nothing is fetched, and a file that cannot be used gives the reason."""

import io
import warnings
from pathlib import Path

from PIL import Image, ImageOps

from reportgen.findings.of_models import PictureFault
from reportgen.results.records import Picture

SIDE = 112  # pixels
_MOST_PIXELS = 50_000_000  # to decode; a JPEG is decoded at an eighth of its size
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "PPM")  # Some others would start an outside program.


def _opaque(image: Image.Image) -> Image.Image:
    """Give a picture eight bits a channel, on white."""
    if image.mode == "F" or image.mode.startswith("I"):  # as medical scans are, which use a part of their range
        image = image.convert("F")
        low, high = image.getextrema()
        scale = 255 / (high - low or 1)  # type: ignore[operator]
        return image.point(lambda value: value * scale - low * scale).convert("L")  # type: ignore[operator]
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    return image.convert("L" if image.mode in ("1", "L") else "RGB")


def _encoded(image: Image.Image) -> Picture:
    """Encode the pixels alone, in the format that is smaller."""
    image.info.clear()
    png, jpeg = io.BytesIO(), io.BytesIO()
    image.save(png, "PNG", optimize=True)
    image.save(jpeg, "JPEG", quality=72, optimize=True)
    return Picture("png", png.getvalue()) if png.tell() <= jpeg.tell() else Picture("jpeg", jpeg.getvalue())


def thumbnail(folder: str, cell: str) -> Picture | PictureFault:
    """Make a thumbnail of the file that a cell names, relative to `folder`."""
    written = cell.strip().replace("\\", "/")
    if "://" in written or written.startswith(("//", "data:")):  # On Windows, //host/share is on the network.
        return "remote"
    try:
        if not Path(folder, written).is_file():
            return "missing"
        with warnings.catch_warnings(action="ignore"), Image.open(Path(folder, written), formats=_FORMATS) as opened:
            opened.draft(None, (2 * SIDE, 2 * SIDE))
            if opened.width * opened.height > _MOST_PIXELS:
                return "huge"
            image = _opaque(ImageOps.exif_transpose(opened))
            image.thumbnail((SIDE, SIDE))
            return _encoded(image)
    except Image.DecompressionBombError:
        return "huge"
    except Exception:  # Pillow's decoders raise many kinds.
        return "damaged"
