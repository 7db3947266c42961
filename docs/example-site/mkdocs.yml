site_name: Platform handbook
nav:
  - Routing: index.md
  - Canaries: canary.md
theme:
  name: mkdocs
  custom_dir: theme
  user_color_mode_toggle: true
  highlightjs: false # It would come from a CDN.
extra_javascript:
  # After `mkdocs build`, copy xdslab's dist/ to site/xdslab/.
  - path: xdslab/xdslab.js
    type: module
