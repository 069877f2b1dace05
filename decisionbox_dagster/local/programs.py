"""Server programs from conda-forge, installed into the user's cache on first use."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

from decisionbox_dagster.model.errors import UserError, one_line
from decisionbox_dagster.settings import Settings


def install(*specs: str, on_download: Callable[[], None] | None = None) -> Path:
    """Return the bin folder of an environment that holds `specs`, such as "postgresql=17"."""
    cache = Settings().decisionbox_cache
    name = re.sub(r"[^\w.-]+", "_", "-".join(specs))
    prefix = cache / "programs" / name
    complete = prefix / ".complete"
    if not complete.exists():
        from filelock import FileLock

        prefix.parent.mkdir(parents=True, exist_ok=True)
        if on_download:
            on_download()
        with FileLock(prefix.parent / f"{name}.lock"):
            if not complete.exists():
                # What an interrupted download left behind.
                shutil.rmtree(prefix, ignore_errors=True)
                _download(specs, prefix, cache / "conda")
                complete.touch()
    return prefix / "bin"


def _download(specs: tuple[str, ...], prefix: Path, cache: Path) -> None:
    import asyncio

    import rattler

    async def solve_and_install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache / "repodata"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)

    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors share no base class.
        wanted = ", ".join(specs)
        raise UserError(f"Cannot install {wanted} from conda-forge: {one_line(error)}") from error
