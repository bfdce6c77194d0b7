import asyncio

from factortutor.web.middleware import admission
from factortutor.web.middleware.admission import SLOT_COUNT, AdmissionMiddleware


class BlockingApp:
    """Records the order in which requests start, and answers each when the test releases it."""

    def __init__(self):
        self.started, self.releases = [], asyncio.Semaphore(0)
        self.middleware = AdmissionMiddleware(self)
        self.tasks = []

    async def __call__(self, scope, receive, send):
        self.started.append((await receive())["body"].decode())
        await self.releases.acquire()
        await send({"type": "http.response.start", "status": 200})

    async def start_request(self, session, receive=None):
        async def receive_body():
            return {"type": "http.request", "body": session.encode()}

        async def send(message):
            pass

        state = {"secret": session, "has_session": True}
        scope = {"type": "http", "path": "/", "client": ("192.0.2.1", 1), "state": state}
        self.tasks.append(asyncio.create_task(self.middleware(scope, receive or receive_body, send)))
        await asyncio.sleep(0)

    async def finish_request(self):
        self.releases.release()
        for _ in range(10):
            await asyncio.sleep(0)


def test_light_user_is_admitted_before_older_and_newer_requests_of_a_heavy_one(monkeypatch):
    monkeypatch.setattr(admission, "MAX_SLOT_SECONDS", 600)

    async def run():
        app = BlockingApp()
        for session in ["heavy"] * (SLOT_COUNT + 2) + ["light", "heavy"]:
            await app.start_request(session)
        await asyncio.sleep(0.4)  # the heavy user's time, which is charged when a request finishes
        assert app.started == ["heavy"] * SLOT_COUNT
        await app.finish_request()
        return app.started[SLOT_COUNT:]

    assert asyncio.run(run()) == ["light"]


def test_stalled_uploads_and_blocked_requests_do_not_keep_slots(monkeypatch):
    monkeypatch.setattr(admission, "MAX_SLOT_SECONDS", 0.01)

    async def run():
        app = BlockingApp()
        for _ in range(SLOT_COUNT):
            await app.start_request("upload", receive=asyncio.Event().wait)
        for session in ["blocked"] * SLOT_COUNT + ["last"]:
            await app.start_request(session)
        async with asyncio.timeout(30):
            while len(app.started) <= SLOT_COUNT:
                await asyncio.sleep(0.01)
        return app.started

    assert asyncio.run(run()) == ["blocked"] * SLOT_COUNT + ["last"]
