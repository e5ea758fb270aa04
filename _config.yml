title: Support Vector Machines with Correlation Kernels
author: the corrk developers
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [.venv, .git, .github, scripts, _build, build, dist, tests, "**.ipynb_checkpoints", .*_cache]

execute:
  execute_notebooks: "off"  # book/_ext/execution.py runs them, side by side
  stderr_output: error

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  favicon: book/_static/favicon.svg
  extra_footer: >-
    <p>Text and figures under
    <a href="https://creativecommons.org/licenses/by/4.0/">CC BY 4.0</a>; code under the
    <a href="https://opensource.org/license/bsd-3-clause">BSD 3-Clause licence</a>.
    The data has its own terms.</p>

bibtex_bibfiles: [book/references.bib]

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
    - sphinx_exercise
    - sphinx_proof
  local_extensions:
    execution: book/_ext
    live_figures: book/_ext
    packages: book/_ext
    plain_markdown: book/_ext
    presentation: book/_ext
    repository: book/_ext
    running: book/_ext
    section_search: book/_ext
  config:
    language: en
    templates_path: [book/_templates]
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    bibtex_reference_style: round_author_year
    myst_heading_anchors: 3
    nb_code_prompt_show: Show code
    nb_code_prompt_hide: Hide code
    nb_merge_streams: true
    nb_render_markdown_format: myst

    # The copy button takes the code of a Python session, without its prompts and output.
    copybutton_prompt_text: '>>> |\.\.\.(?: |$)'
    copybutton_prompt_is_regexp: true

    # The API reference. Docstrings give types and shapes in words.
    default_role: literal
    autodoc_default_options:
      exclude-members: set_fit_request, set_predict_request, set_score_request, set_transform_request
    autodoc_inherit_docstrings: false
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_google_docstring: false
    napoleon_use_param: false
    napoleon_use_rtype: false
    toc_object_entries_show_parents: hide
