"""A reader of the data that a match's page carries for its script."""

import json
import re

from browsing import fetch


def match_on_page(url):
    status, page = fetch(url)
    assert status == 200, page
    (view,) = json.loads(re.search(r'id="match">(.*?)</script>', page)[1])["views"]
    return view
