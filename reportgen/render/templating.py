"""Jinja2, with the user's templates ahead of ours."""

import marshal
import re
import traceback
from functools import partial
from importlib.util import MAGIC_NUMBER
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
from reportgen.words.messages import flag, listed, message
from reportgen.words.text import clean, short

_ANY_FLAG = "|".join(flag(name) for name in OPTIONS)
_FLAG = re.compile(rf"(?<![\w-])({_ANY_FLAG})(?![\w-])", re.ASCII)
_MOST_LISTED_TEMPLATES = 30


def _clean_value(value: Any) -> Any:
    """Spell out unsafe characters in whatever plain text a template prints. Markup is left as it is."""
    return clean(value) if type(value) is str else value


def _with_flags(sentence: str) -> Markup:
    """Set our options as code, which also keeps a line from breaking after their dashes."""
    parts = _FLAG.split(clean(sentence))  # texts and flags in turn
    parts[1::2] = [Markup("<code>%s</code>") % name for name in parts[1::2]]
    return Markup("").join(parts)


def _unbroken(sentence: str) -> str:
    """Keep a p-value on one line."""
    return re.sub(r"(?<![A-Za-z])p ([=<]) (?=\d)", "p\u00a0\\1\u00a0", sentence)


def _our_template_names() -> list[str]:
    ours = shipped_folder("templates")
    paths = [path for path in sorted(ours.rglob("*")) if path.suffix in (".html", ".css", ".js")]
    return [path.relative_to(ours).as_posix() for path in paths]


def _check_folder(folder: Path) -> None:
    """Refuse a folder of the user's templates that would change nothing."""
    if not folder.is_dir():
        raise InputError(message("render.no_templates_folder", folder=folder))
    names = _our_template_names()
    if not any((folder / name).is_file() for name in ["custom.css", *names]):
        raise InputError(message("render.no_templates", folder=folder, names=listed(names, _MOST_LISTED_TEMPLATES)))


def _loader(folder: str | None) -> jinja2.BaseLoader:
    """Look for a template in the user's folder first, and then among ours."""
    ours = jinja2.FileSystemLoader(shipped_folder("templates"))
    loaders = [
        ours,
        jinja2.PrefixLoader({"reportgen": ours}),  # so that an override can extend the template that it replaces
        jinja2.DictLoader({"custom.css": ""}),
    ]
    if folder:
        _check_folder(Path(folder))
        loaders.insert(0, jinja2.FileSystemLoader(folder, encoding="utf-8-sig"))
    return jinja2.ChoiceLoader(loaders)


def _describe_failure(error: Exception, folder: str) -> str:
    """Word the failure of a user's template, with its file and line if the traceback has them."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".html")]
    if not frames:
        return message("render.template_failed", folder=folder, error=error)
    return message("render.template_failed_at", file=frames[-1].filename, line=frames[-1].lineno, error=error)


class _CachingEnvironment(jinja2.Environment):
    def compile(self, source: Any, name: str | None = None, filename: str | None = None, *_: Any) -> Any:
        """Compile a template, through the cache: that takes a sixth of a small run.

        The slow step, from Jinja to Python, has an entry of its own, which serves every version of Python.
        """
        key = repr([__version__, jinja2.__version__, source, name])
        to_python = partial(super().compile, source, name, filename, raw=True)

        def to_bytecode() -> bytes:
            python = load_or_make("template", key, lambda: str(to_python()).encode())
            return marshal.dumps(compile(python, "<template>", "exec"))

        code = marshal.loads(load_or_make("bytecode", key + MAGIC_NUMBER.hex(), to_bytecode))
        return code.replace(co_filename=filename or "<template>")  # Jinja takes an error's file from here.


class Templates:
    """Our templates, and the user's overrides in `folder`."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder
        self._environment = _CachingEnvironment(
            loader=_loader(folder),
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
        text, _, _ = self._environment.loader.get_source(self._environment, name)
        return Markup(text.replace("\r\n", "\n"))

    def compile_all(self) -> None:
        """Compile each of our templates, which leaves it in the cache."""
        for name in _our_template_names():
            if name.endswith(".html"):
                self._environment.get_template(name)

    def render(self, name: str, **values: Any) -> str:
        """Fill in a template. A fault in the user's is an input error."""
        self._environment.globals |= values  # Macros see only globals.
        try:
            return self._environment.get_template(name).render()
        except Exception as error:
            if self._folder is None:
                raise
            raise InputError(_describe_failure(error, self._folder)) from error
