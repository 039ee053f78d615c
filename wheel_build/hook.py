"""Puts a filled cache into the wheel, so that the first report after installing is as quick as the next."""

import os
import subprocess
import sys
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PrepareCache(BuildHookInterface):
    """Runs `reportgen.render.prepare` on an empty cache, and ships that as `reportgen/_prepared`."""

    def initialize(self, version, build_data):
        """Fill the cache. An editable install fills the user's as it goes, since its sources change."""
        self._cache = TemporaryDirectory()
        if version == "editable":
            return
        environment = os.environ | {"REPORTGEN_CACHE": self._cache.name}
        prepare = [sys.executable, "-B", "-c", "from reportgen.render.prepare import fill_cache; fill_cache()"]
        environment.pop("PYTHONSAFEPATH", None)  # The package must come from the working folder.
        subprocess.run(prepare, cwd=self.root, env=environment, check=True)
        build_data["force_include"][self._cache.name] = "reportgen/_prepared"

    def finalize(self, version, build_data, artifact_path):
        """Remove the cache, which is now in the wheel."""
        self._cache.cleanup()
