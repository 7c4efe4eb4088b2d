"""One HTTP request, sent exactly as written."""

import asyncio
import http.client


async def fetch(server, path, method="GET", **headers):
    def request():
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
        connection.request(method, path, headers=headers)
        with connection.getresponse() as response:
            return response.status, dict(response.headers), response.read()

    return await asyncio.to_thread(request)
