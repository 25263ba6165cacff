"""Sphinx's settings for the manual's site."""

import rimshot

project = "Rimshot"
release = rimshot.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["examples"]

# Docstrings put names in single backticks, as the pages do.
default_role = "code"
myst_heading_anchors = 3
autodoc_preserve_defaults = True
autodoc_member_order = "bysource"
python_use_unqualified_type_names = True
# Or `classes_` is read as a link, and shown as `classes`.
strip_signature_backslash = True
# scikit-learn adds these to every estimator.
autodoc_default_options = {"exclude-members": "set_fit_request, set_score_request"}
# Overloads hide the options that the function itself lists, so signatures are shown without types.
autodoc_typehints = "none"
napoleon_use_ivar = True

html_theme = "furo"
html_title = project
html_show_copyright = False
