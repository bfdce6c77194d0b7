"""The least that FastAPI and Jinja can do: one asynchronous route that renders a 3 KB fragment."""

from fastapi import FastAPI
from fastapi.responses import HTMLResponse, PlainTextResponse
from jinja2 import Environment

app = FastAPI()
ROWS = [(f"x{k}", f"{k / 70:.4f}", f"{1 - k / 70:.4f}") for k in range(60)]
TABLE = Environment(autoescape=True).from_string(
    "<table>{% for name, a, b in rows %}<tr><th>{{ name }}</th><td>{{ a }}</td><td>{{ b }}</td></tr>{% "
    "endfor %}</table>"
)


@app.get("/healthz")
async def check_health():
    return PlainTextResponse("ok")


@app.post("/fragment")
async def render_fragment():
    return HTMLResponse(TABLE.render(rows=ROWS))
