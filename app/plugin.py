"""The fast pages, for `panel serve app/live.py --plugins app.plugin`."""

import lessons
from app.server.routes import routes
from app.server.warming import warm_up

ROUTES = routes(lessons.course())

warm_up(lessons.course())
