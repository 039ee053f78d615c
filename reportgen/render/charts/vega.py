"""The charts' specifications, Vega for the page, and SVG for print. Nothing here fetches anything."""

import base64
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reportgen.render.cache import load_or_make
from reportgen.render.charts import palette
from reportgen.render.charts.figure import Figure, Store
from reportgen.render.wording.language import language
from reportgen.shipped import shipped_folder

# SVG text ignores `lang`, and gets Japanese letter forms unless a Chinese font is named.
CHINESE_FONTS = ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei")
FONTS = ("Helvetica Neue", "Arial", "Liberation Sans", "Noto Sans", *CHINESE_FONTS)
KINDS = (
    *("pr", "roc", "roc_log", "gain", "lift", "f_beta", "reliability", "histogram"),
    *("leaders", "forest", "groups", "ranks", "history", "over_time", "decision"),
)


@cache
def _recipe() -> str:
    sources = (*map(Path(__file__).with_name, ("kinds.py", "curves.py", "parts.py")), Path(palette.__file__))
    return version("altair") + "".join(path.read_text(encoding="utf-8") for path in sources)


def skeleton(kind: str, lang: str, printed: bool) -> dict[str, Any]:
    """Return a chart's specification without data. It is cached, since Altair takes over a second."""

    def make() -> bytes:
        from reportgen.render.charts import kinds, parts

        return json.dumps(kinds.skeleton(kind, parts.Context(language(lang), printed))).encode()

    spec: dict[str, Any] = json.loads(load_or_make(kind, f"{_recipe()}{language(lang).sentences}{printed}", make))
    return spec


def _bundle() -> bytes:
    import vl_convert

    return vl_convert.javascript_bundle().encode()  # type: ignore[call-arg]


def script() -> str:
    """Return Vega with its notices, wrapped to leak no globals, and with nothing that ends a script element."""
    bundle = load_or_make("vega", version("vl-convert-python"), _bundle).decode()
    bundle = bundle.replace("</script", "<\\/script").replace("<!--", "\\x3C!--").replace("\r", "")
    notice = (shipped_folder("templates") / "vega-notice.txt").read_text(encoding="utf-8")
    return f"/*!\n{notice}*/\n(() => {{\n{bundle}\n}})();\n"


def filled(figure: Figure, store: Store, lang: str) -> dict[str, Any]:
    """Return a figure's specification for print, with its data."""
    spec = skeleton(figure.kind, lang, printed=True)
    data = {}
    for name, key in figure.data.items():
        rows = store.data.get(key.replace("{}", figure.variant), [])
        data[name] = [row | store.styles[row["m"]] if row.get("m", -1) >= 0 else row for row in rows]
    spec["datasets"] = spec.get("datasets", {}) | data
    for param in spec["params"]:
        param["value"] = {"names": figure.names, "hidden": store.hidden}.get(param["name"], param["value"])
    return spec


def svg_address(figure: Figure, store: Store, lang: str, width: int, fonts: str) -> str:
    """Draw a figure for print, as a data URL."""
    import vl_convert

    spec = filled(figure, store, lang)
    spec |= {"width": width, "height": figure.height}
    spec["config"]["font"] = fonts
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
