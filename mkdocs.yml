site_name: toolgovernor
site_description: A lower bill and a shorter wait for LLM agents, without stale reads, leaks or doubled writes.
strict: true
use_directory_urls: false # so that the built site opens from a folder

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., adapters]
          options:
            show_root_heading: true
            show_source: false
            show_if_no_docstring: true
            merge_init_into_class: true
            show_signature_annotations: true
            filters: ["!^_"]
            docstring_options: { warnings: false }

nav:
  - Start:
      - index.md
      - tutorial.md
      - guarantees.md
      - glossary.md
  - The basics:
      - declaring.md
      - governor.md
      - policy-file.md
      - files.md
  - Lowering the bill:
      - spend.md
      - prompt-cache.md
      - read-ahead.md
      - context.md
      - replay.md
      - selecting.md
      - own-steps.md
  - Running in production:
      - service.md
      - stores.md
      - once.md
      - running.md
      - loops.md
      - inbound.md
      - quality.md
      - insight.md
      - traces.md
  - Frameworks:
      - frameworks.md
      - langchain.md
      - langgraph.md
      - deepagents.md
      - llamaindex.md
      - openai.md
      - openai-agents.md
      - pydantic-ai.md
      - fastmcp.md
      - mcp.md
  - API reference:
      - reference/core.md
      - reference/modules.md
      - reference/adapters.md
      - reference/kit.md
  - The project:
      - benchmarks.md
      - upgrading.md
      - architecture.md
      - adapters.md
