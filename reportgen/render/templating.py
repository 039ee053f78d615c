"""Jinja2, with the user's templates ahead of ours."""

import marshal
import re
import sys
import traceback
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from reportgen.errors import InputError
from reportgen.options.all_options import OPTIONS
from reportgen.render.cache import load_or_make
from reportgen.render.charts import palette
from reportgen.shipped import shipped_folder
from reportgen.version import __version__
from reportgen.words.messages import flag, listed
from reportgen.words.text import clean, short

_FLAG = re.compile(rf"(?<![\w-])({'|'.join(map(flag, OPTIONS))})(?![\w-])", re.ASCII)


def _clean_value(value: Any) -> Any:
    return clean(value) if type(value) is str else value


def _with_flags(sentence: str) -> Markup:
    """Set our options as code, which also keeps a line from breaking after their dashes."""
    parts = _FLAG.split(clean(sentence))
    return Markup("").join(Markup("<code>%s</code>") % part if at % 2 else part for at, part in enumerate(parts))


def _unbroken(sentence: str) -> str:
    """Keep a p-value on one line."""
    return re.sub(r"(?<![A-Za-z])p ([=<]) (?=\d)", "p\u00a0\\1\u00a0", sentence)


def _check_folder(folder: Path) -> None:
    ours = shipped_folder("templates")
    if not folder.is_dir():
        raise InputError(f"--templates {folder}: there is no such folder. Check the path.")
    paths = [path for path in sorted(ours.rglob("*")) if path.suffix in (".html", ".css", ".js")]
    names = [path.relative_to(ours).as_posix() for path in paths]
    if not any((folder / name).is_file() for name in ["custom.css", *names]):
        problem = "it holds neither custom.css nor a template of ours"
        raise InputError(f"--templates {folder}: {problem}: {listed(names, 30)}.")


class _Environment(jinja2.Environment):
    def compile(self, source: Any, name: str | None = None, filename: str | None = None, *_: Any) -> Any:
        """Compile a template, through the cache: that takes a sixth of a small run."""
        key = repr([__version__, jinja2.__version__, sys.version, source, name, filename])
        compile_source = partial(super().compile, source, name, filename)
        return marshal.loads(load_or_make("template", key, lambda: marshal.dumps(compile_source())))


class Templates:
    """Our templates, and the user's overrides in `folder`."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder
        ours = jinja2.FileSystemLoader(shipped_folder("templates"))
        # Under the prefix, an override can extend the template that it replaces.
        loaders = [ours, jinja2.PrefixLoader({"reportgen": ours}), jinja2.DictLoader({"custom.css": ""})]
        if folder:
            _check_folder(Path(folder))
            loaders.insert(0, jinja2.FileSystemLoader(folder, encoding="utf-8-sig"))
        self._environment = _Environment(
            loader=jinja2.ChoiceLoader(loaders),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=_clean_value,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._environment.filters |= {"short": short, "with_flags": _with_flags, "unbroken": _unbroken}
        self._environment.globals |= {"style": palette.style, "source": self.source}
        self._environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}

    def source(self, name: str) -> Markup:
        """Return a style sheet or a script as it is."""
        assert self._environment.loader is not None
        return Markup(self._environment.loader.get_source(self._environment, name)[0].replace("\r\n", "\n"))

    def render(self, name: str, **values: Any) -> str:
        """Fill in a template. A fault in the user's is an input error."""
        self._environment.globals |= values  # Macros see only globals.
        try:
            return self._environment.get_template(name).render()
        except Exception as error:
            if self._folder is None:
                raise
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".html")]
            place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else f"--templates {self._folder}"
            raise InputError(f"{place}: the template failed: {error}. Mend it, or leave out --templates.") from error
