"""Chromium itself: starting it, giving each task a clean session, and keeping tabs within the guard."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Error, Playwright, async_playwright

from ..errors import BrowserError, WebmemError
from ..records import Observation
from .actions import VIEWPORT
from .chromium import FLAGS
from .guard import Guard, origin
from .reading import SCRIPT
from .session import Session

SavedLogin = str | Path | Mapping[str, Any] | None


def _load(state: SavedLogin) -> Mapping[str, Any]:
    try:
        loaded = json.loads(Path(state).read_bytes()) if isinstance(state, str | Path) else state or {}
    except (OSError, ValueError) as error:
        raise WebmemError(f"The saved login {state} cannot be read: {error}") from None
    if not isinstance(loaded, Mapping):
        raise WebmemError("A saved login is Playwright's storage state: an object with 'cookies' and 'origins'.")
    return loaded


def _may_be_cached(response: Mapping[str, Any]) -> bool:
    """Whether a later task could be given this page without the site being asked."""
    headers = {header["name"].lower(): header["value"].lower() for header in response.get("responseHeaders", ())}
    rules = headers.get("cache-control", "")
    lasting = "max-age" in rules or "expires" in headers or "last-modified" in headers
    return (lasting or response.get("responseStatusCode") in (301, 308)) and not re.search("no-(cache|store)", rules)


class Engine:
    def __init__(self, executable: str, headless: bool) -> None:
        self._executable, self._headless = executable, headless
        self._playwright: Playwright | None = None
        self._launching: asyncio.Task[Browser] | None = None
        self._session: Session | None = None
        self._proxy: str | None = None  # of the session; None if the session cannot be used for another task
        self._scripts: list[Any] = []
        self._visited: set[str] = set()
        self._pages_cached = False

    async def session(self) -> Session:
        return self._session or await self._new_session({}, "", None)

    async def reset(
        self,
        url: str,
        login: SavedLogin,
        origins: tuple[str, ...],
        scripts: tuple[str, ...],
        proxy: str,
        har: Path | None,
    ) -> Observation:
        guard, state = Guard.around(url, origins), _load(login)
        # A new context costs a process and a cold cache, so the last one is wiped instead where that is enough.
        session = self._session
        if session and proxy == self._proxy and not har and not state.get("origins") and await self._wipe(session):
            await session.context.add_cookies(state.get("cookies", []))
        else:
            session = await self._new_session(state, proxy, har)
        self._scripts = [await session.context.add_init_script(script) for script in scripts]
        session.guard = Guard.around(url)  # the first address may redirect, as from http to https
        await session.perform(session.open(url), "goto")
        session.guard = Guard((guard.origins or frozenset()) | {origin(session.page.url)}, guard.folder)
        with suppress(Error):
            await session.tab.devtools.send("Page.resetNavigationHistory")
        page = await session.observe()
        if page.error and not origin(page.url) and not page.url.startswith("file:"):
            raise BrowserError(f"The task's first page cannot be opened: {page.error}")
        return page

    async def end_session(self) -> None:
        session, self._session, self._proxy = self._session, None, None
        if session:
            with suppress(Error):
                await session.context.close()

    def distrust(self) -> None:
        """The session may be stuck, so the next task gets a new one."""
        self._proxy = None

    async def close(self) -> None:
        if self._launching:
            await asyncio.wait([self._launching])
        await self.end_session()
        if self._playwright:
            await self._playwright.stop()

    async def _chromium(self) -> Browser:
        last = self._launching
        if not last or (last.done() and (last.exception() or not last.result().is_connected())):
            self._launching = last = asyncio.create_task(self._launch())
        return await asyncio.shield(last)  # half a launch could be neither used nor closed

    async def _launch(self) -> Browser:
        self._playwright = self._playwright or await async_playwright().start()
        # An interrupted notebook cell signals the whole process group. The browser ends with its owner's pipe instead.
        chromium = await self._playwright.chromium.launch(
            executable_path=self._executable, headless=self._headless, args=FLAGS, handle_sigint=False
        )
        # Only the browser's own connection sees redirects and a new tab's first request, and it leaves the cache on.
        self._devtools = await chromium.new_browser_cdp_session()
        self._devtools.on("Fetch.requestPaused", self._check)
        answers = [{"resourceType": kind, "requestStage": "Response"} for kind in ("Document", "XHR", "Fetch")]
        await self._devtools.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}, *answers]})
        return chromium

    async def _new_session(self, state: Any, proxy: str, har: Path | None) -> Session:
        await self.end_session()
        context = await (await self._chromium()).new_context(
            viewport={"width": VIEWPORT[0], "height": VIEWPORT[1]},
            locale="en-US",
            reduced_motion="reduce",
            accept_downloads=False,
            storage_state=state or None,
            proxy={"server": proxy} if proxy else None,
            record_har_path=har,
        )
        await context.add_init_script(SCRIPT)
        session = Session(context)
        await session.start()
        self._session = session
        self._proxy = None if har or state.get("origins") else proxy
        self._scripts, self._visited = [], set()
        return session

    async def _wipe(self, session: Session) -> bool:
        """Remove all that the last task left but cached files. False if only a new context will do."""
        # Other origins' frames keep storage under keys that cannot be listed.
        if len(session.tabs) != 1 or session.dialog or len(self._visited) > 1:
            return False
        proxy, self._proxy = self._proxy, None  # an interrupted wipe must not pass for a whole one
        try:
            tab = session.tab
            for script in self._scripts:
                await script.close()
            session.guard = Guard()
            # The blank page inherits the origin, so it can clear what the page's last handlers wrote.
            async with tab.page.expect_navigation(url="about:blank", wait_until="commit", timeout=2000):
                await tab.devtools.send("Runtime.evaluate", {"expression": "location.href = 'about:blank'"})
            await tab.page.evaluate("name = ''; if (origin !== 'null') sessionStorage.clear()")
            for site in self._visited:
                await tab.devtools.send("Storage.clearDataForOrigin", {"origin": site, "storageTypes": "all"})
            await session.context.clear_cookies()
            if self._pages_cached:
                await tab.devtools.send("Network.clearBrowserCache")
            await tab.page.mouse.move(0, 0)
        except (Error, BrowserError):
            return False
        self._proxy, self._scripts, self._visited, self._pages_cached = proxy, [], set(), False
        session.forget()
        return True

    async def _check(self, paused: dict[str, Any]) -> None:
        """Let a document load, unless it would take a tab off limits. What a page embeds is its own affair."""
        url, frame, session = paused["request"]["url"], paused.get("frameId"), self._session
        request = {"requestId": paused["requestId"]}
        with suppress(Error):  # the tab may close meanwhile
            if "responseStatusCode" in paused or "responseErrorReason" in paused:
                self._pages_cached |= _may_be_cached(paused)
                await self._devtools.send("Fetch.continueRequest", request)
                return
            if session and (refusal := session.guard.refusal(url)):
                targets = (await self._devtools.send("Target.getTargets"))["targetInfos"]
                if any(target["targetId"] == frame and target["type"] == "page" for target in targets):
                    new_tab = all(tab.id != frame for tab in session.tabs)
                    session.error = refusal
                    await self._devtools.send("Fetch.failRequest", {**request, "errorReason": "Aborted"})
                    if new_tab:
                        await self._devtools.send("Target.closeTarget", {"targetId": frame})
                    session.refused(refusal, new_tab)
                    return
            self._visited.add(origin(url) or "file://")
            await self._devtools.send("Fetch.continueRequest", request)
