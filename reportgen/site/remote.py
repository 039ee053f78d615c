"""A site at an address: in a store that can be listed and written, or on the web, where it can only be read."""

from pathlib import Path

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.options.site import SiteOptions
from reportgen.remote.lease import Lease, LeaseLost
from reportgen.remote.store import Store
from reportgen.site import layout, manifest
from reportgen.site.folder import publish_to_folder
from reportgen.site.place import Changes, Place, read_manifest
from reportgen.site.plan import Edit, Plan, empty_site, plan
from reportgen.words.messages import message

_ATTEMPTS = 3


class _Stored:
    """A folder in a store, as a `Place`. Every request keeps the lock alive, if there is one."""

    def __init__(self, store: Store, lease: Lease | None = None) -> None:
        self._store = store
        self._lease = lease
        self.name = store.name

    def _keep_lock(self) -> None:
        if self._lease:
            self._lease.keep()

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if it is absent."""
        self._keep_lock()
        return self._store.read(path)

    def entries(self, folder: str) -> list[str]:
        """List the names in a folder."""
        self._keep_lock()
        return sorted(self._store.listing(folder))

    def apply(self, changes: Changes) -> None:
        """Make the changes. The index is last, so that it never links to a page that is not there yet."""
        steps = sorted(changes.items(), key=lambda change: change[0] == layout.PAGE)
        if manifest.FILE_NAME in changes and self.read(manifest.FILE_NAME) is None:
            steps.insert(0, (manifest.FILE_NAME, empty_site(changes)))
        for path, content in steps:
            self._keep_lock()
            if content is None:
                self._store.delete(path)
            else:
                self._store.write(path, content)


class _OnTheWeb:
    """A site on a web server, as a `Place`. Folders cannot be listed there, so the manifest says what they hold."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.name = store.name
        self._manifest = store.read(manifest.FILE_NAME)  # Read once, since a publish may be under way.
        site = manifest.from_json(self._manifest or b"", f"{self.name}: {manifest.FILE_NAME}")
        if site is None:  # It must not pass for a site without runs.
            raise InputError(message("remote.damaged_manifest", address=self.name))
        self._folders = {"": [manifest.FILE_NAME, layout.RUNS], layout.RUNS: sorted(run.name for run in site.runs)}
        self._folders |= {layout.run_folder(run.name): [layout.PDF] for run in site.runs if run.has_pdf}

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if it is absent."""
        return self._manifest if path == manifest.FILE_NAME else self._store.read(path)

    def entries(self, folder: str) -> list[str]:
        """List the names in a folder, as far as the manifest tells them."""
        return self._folders.get(folder, [])


def remote_place(store: Store) -> Place:
    """Return the site at an address, to read."""
    return _Stored(store) if store.can_list else _OnTheWeb(store)


def _plan_and_apply(place: _Stored, edit: Edit, options: SiteOptions) -> Plan:
    planned = plan(place, edit, options)
    place.apply(planned.changes)
    return planned


def publish_to_address(address: str, edit: Edit, options: SiteOptions) -> Plan:
    """Plan a publish and apply it. On S3 that is under a lock, and a job that loses the lock plans again."""
    store = Store(address)
    if not store.can_write:
        raise InputError(message("remote.read_only", address=store.name))
    if store.is_on_disk:
        return publish_to_folder(Path(store.key()), edit, options)
    place = _Stored(store)
    has_nothing_to_edit = edit.addition is None and not place.entries("")  # The plan then says so.
    if options.publishing.dry_run or has_nothing_to_edit:
        return plan(place, edit, options)
    if not store.is_s3:
        return _plan_and_apply(place, edit, options)

    # This refuses other people's folders, before a lock is left in them.
    read_manifest(place, may_be_lost=options.publishing.can_mend_manifest)
    for _ in range(_ATTEMPTS):
        try:
            with Lease(store, layout.LOCK) as lease:
                return _plan_and_apply(_Stored(store, lease), edit, options)
        except LeaseLost:
            continue
    raise EnvironmentProblem(message("remote.lock_lost", address=store.name))
