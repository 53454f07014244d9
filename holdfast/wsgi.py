import os

from django.core.wsgi import get_wsgi_application

from holdfast.server.chunked import with_content_length

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "holdfast.settings")
application = with_content_length(get_wsgi_application())
