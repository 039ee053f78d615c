"""Vega for the page, and SVG for print. Both come from vl-convert, and neither fetches anything."""

import base64
from importlib.metadata import version

from reportgen.files import shipped
from reportgen.render.cache import cached
from reportgen.render.charts.figure import Figure, Store, skeleton


def _bundle() -> bytes:
    import vl_convert

    return vl_convert.javascript_bundle().encode()  # type: ignore[call-arg]


def script() -> str:
    """The bundle leaks globals and lacks its notices. It must not hold anything that ends a script element."""
    bundle = cached("vega", version("vl-convert-python"), _bundle).decode()
    bundle = bundle.replace("</script", "<\\/script").replace("<!--", "\\x3C!--").replace("\r", "")
    notice = (shipped("templates") / "vega-notice.txt").read_text(encoding="utf-8")
    return f"/*!\n{notice}*/\n(() => {{\n{bundle}\n}})();\n"


def svg_address(figure: Figure, store: Store, lang: str, width: int, fonts: str) -> str:
    import vl_convert

    spec, styles = skeleton(figure.kind, lang, printed=True), store.styles
    data = {
        name: [row | styles[row["m"]] if "m" in row else row for row in store.data.get(key, [])]
        for name, key in figure.keys().items()
    }
    spec |= {"width": width, "height": figure.height, "datasets": spec.get("datasets", {}) | data}
    spec["config"]["font"] = fonts
    next(param for param in spec["params"] if param["name"] == "names")["value"] = figure.names
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
