"""Waiting for saves, and starting a rebuild after each."""

from contextlib import suppress
from pathlib import Path

import watchfiles

from bayesfig.build import lock
from bayesfig.build.disk import Checksums
from bayesfig.build.plan import Plan
from bayesfig.build.request import Request
from bayesfig.core.errors import UserError
from bayesfig.watch.files import WatchedFiles
from bayesfig.watch.rebuild import Rebuild
from bayesfig.watch.server import Server
from bayesfig.workflow import loading
from bayesfig.workflow.run import say

# A save is over once its files have been quiet for this long. An editor that saves by renaming takes a few steps.
QUIET_MILLISECONDS = 20
# The files are also looked at this often, since a network's disk may send no word of a change.
TICK_MILLISECONDS = 500


class Session:
    """One run of `bayesfig watch`. It plans in the main thread, and each rebuild has a thread of its own."""

    def __init__(self, request: Request, server: Server, cores: int) -> None:
        assert request.path
        self._request = request
        self._server = server
        self._cores = cores
        self._checksums = Checksums()
        self._code = loading.installed_code(self._checksums)
        self._files = WatchedFiles(request.path)
        self._latest: Rebuild | None = None
        self._plan_paths: list[Path] = []

    def watch(self) -> None:
        """Build, and then build again at each save, for ever."""
        self._rebuild()
        while True:
            self._watch_folders(self._files.folders())

    def _watch_folders(self, folders: list[str]) -> None:
        """Watch until other folders matter. A file's folder is watched, since a save may replace the file."""
        saves = watchfiles.watch(
            *folders,
            watch_filter=watchfiles.DefaultFilter(ignore_dirs=()),
            recursive=False,
            step=QUIET_MILLISECONDS,
            rust_timeout=TICK_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for changes in saves:
            if self._files.have_changed([path for _, path in changes]):
                self._rebuild()
            elif self._latest and not self._latest.is_alive():
                self._server.announce_gallery()  # A build in another terminal may have written it.
            if self._files.folders() != folders:
                return

    def _rebuild(self) -> None:
        self._files.take_stock()
        if loading.installed_code(self._checksums) != self._code:
            raise UserError("bayesfig itself has changed, and the workers have the old code. Start watching again")
        self._server.announce(activity="Reading the config")
        try:
            plan_path = loading.plan_for(self._request, self._checksums)
            plan = Plan.load(plan_path)
        except (UserError, OSError) as error:
            say(f"Error: {error}")
            self._server.announce(activity="", refusal=str(error))
            self._files.note_refusal(str(error))
            return
        self._plan_paths.append(plan_path)
        self._files.note_plan(plan)
        self._server.results = plan.folder
        self._server.announce(refusal="", failures=[])
        if self._latest:
            self._latest.give_way_to(plan)
        self._latest = Rebuild(self._request, plan_path, plan, self._cores, self._server, self._files, self._latest)
        self._latest.start()

    def close(self) -> None:
        """Stop the jobs that are running, and leave a gallery that tells the truth about the results."""
        if self._latest:
            self._latest.give_way_to(None)
            self._latest.join()
            self._remove_old_plans()

    def _remove_old_plans(self) -> None:
        """Each save leaves a plan. They stay if another build is running, since it may be following one."""
        with suppress(UserError), lock.take():
            for path in set(self._plan_paths) - {self._plan_paths[-1]}:
                path.unlink(missing_ok=True)
