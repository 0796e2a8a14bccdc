"""A web site whose pages a test writes."""

from html import escape
from urllib.parse import unquote

from tests.standins.server import Response, StandIn


class Site(StandIn):
    """Reading it needs `FETCH_ALLOW_HOSTS` to list its `host`."""

    def __init__(self):
        super().__init__()
        self._pages = {}

    def add(self, path, page):
        """Serve HTML (text or bytes), a `Response`, or a function from the request to either. Gives the address."""
        path = "/" + path.removeprefix("/")
        self._pages[unquote(path)] = page
        return self.url + path

    def article(self, path, title, *paragraphs, published=None, delay=0):
        """Serve plain-text paragraphs between a menu and a footer, after `delay` seconds."""
        dated = f'<meta property="article:published_time" content="{published}">' if published else ""
        body = "\n".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
        html = f"""<!doctype html>
<html><head><meta charset="utf-8"><title>{escape(title)}</title>{dated}</head>
<body><nav><a href="/">Home</a> <a href="/about">About us</a></nav>
<main><article><h1>{escape(title)}</h1>
{body}
</article></main>
<footer>© 2019 Stand-in Press. All rights reserved.</footer></body></html>"""

        def page(_request):
            self.hang(delay)
            return html

        return self.add(path, page)

    def respond(self, request):
        page = self._pages.get(unquote(request.path), Response("<h1>Not found</h1>", 404))
        if callable(page):
            page = page(request)
        return page if isinstance(page, Response) else Response(page)
