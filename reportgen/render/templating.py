"""Jinja2, with the user's templates ahead of ours."""

import re
import traceback
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from reportgen.errors import InputError, flag, listed
from reportgen.files import shipped
from reportgen.options import FIELDS
from reportgen.render import palette
from reportgen.render.text import clean, short

_FLAG = re.compile(rf"(?<![\w-])({'|'.join(map(flag, FIELDS))})(?![\w-])", re.ASCII)


def _safe(value: Any) -> Any:
    return clean(value) if type(value) is str else value


def _with_flags(sentence: str) -> Markup:
    """Sets our options as code, which also keeps a line from breaking after their dashes."""
    parts = _FLAG.split(clean(sentence))
    return Markup("").join(Markup("<code>%s</code>") % part if at % 2 else part for at, part in enumerate(parts))


def _check_folder(folder: Path) -> None:
    ours = shipped("templates")
    if not folder.is_dir():
        raise InputError(f"--templates {folder}: there is no such folder. Check the path.")
    names = [
        path.relative_to(ours).as_posix() for path in sorted(ours.rglob("*")) if path.suffix in (".html", ".css", ".js")
    ]
    if not any((folder / name).is_file() for name in ["custom.css", *names]):
        raise InputError(
            f"--templates {folder}: it holds neither custom.css nor a template of ours: {listed(names, 30)}."
        )


class Templates:
    def __init__(self, folder: str | None) -> None:
        self._folder = folder
        ours = jinja2.FileSystemLoader(shipped("templates"))
        # Under the prefix, an override can extend the template that it replaces.
        loaders: list[jinja2.BaseLoader] = [
            ours,
            jinja2.PrefixLoader({"reportgen": ours}),
            jinja2.DictLoader({"custom.css": ""}),
        ]
        if folder:
            _check_folder(Path(folder))
            loaders.insert(0, jinja2.FileSystemLoader(folder, encoding="utf-8-sig"))
        self._environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader(loaders),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=_safe,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._environment.filters |= {"short": short, "with_flags": _with_flags}
        self._environment.globals |= {"style": palette.style, "source": self.source}
        self._environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}

    def source(self, name: str) -> Markup:
        """A style sheet or a script, as it is."""
        assert self._environment.loader is not None
        return Markup(self._environment.loader.get_source(self._environment, name)[0].replace("\r\n", "\n"))

    def render(self, name: str, **values: Any) -> str:
        self._environment.globals |= values  # Macros see only globals.
        try:
            return self._environment.get_template(name).render()
        except Exception as error:
            if self._folder is None:
                raise
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".html")]
            place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else f"--templates {self._folder}"
            raise InputError(f"{place}: the template failed: {error}. Mend it, or leave out --templates.") from error
