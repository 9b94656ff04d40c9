from django.apps import apps
from django.urls import include, path
from oscar.core.loading import get_class

# One supplier a product. A second, blank row would have fields that no name tells from the first's.
get_class("dashboard.catalogue.formsets", "StockRecordFormSet").max_num = 1

urlpatterns = [path("", include(apps.get_app_config("oscar").urls[0]))]
