"""Makes every entry of the cache ahead of its use. `wheel_build/hook.py` puts them into the wheel."""

from reportgen.render.charts import vega
from reportgen.render.templating import Templates
from reportgen.words.sentences import LANGUAGES


def fill_cache() -> None:
    """Bundle Vega, build the charts' skeletons for the page and for print, and compile the templates."""
    vega.script()
    for lang in LANGUAGES:
        for kind in vega.KINDS:
            vega.skeleton(kind, lang, printed=False)
            vega.skeleton(kind, lang, printed=True)
    Templates(folder=None).compile_all()
