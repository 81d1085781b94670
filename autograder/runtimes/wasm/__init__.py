"""Children that run in Pyodide, each inside its own Deno process, on any system.

Pyodide is no boundary, since Python can reach JavaScript. The boundary is Deno, which may read
the runtime's own folder and do nothing else.
"""
