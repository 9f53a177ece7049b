format: 1
order: 160
topic: {en: Writing a playbook, ru: Как писать плейбук}
title: {en: A template can render and still be wrong, ru: Шаблон может собраться и всё же быть неверным}
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}
    explain:
      en: Earlier nodes are replaced, so the experiments work in any order.
      ru: Прежние узлы заменены, поэтому опыты можно проводить в любом порядке.

  - id: reader
    title: {en: Give the nodes a TOML parser, ru: Ставим на узлы разборщик TOML}
    play: {playbook: reader.yml}
    explain:
      en: It is Python's tomllib, and it will be the judge.
      ru: Это tomllib из Python, он и будет судьёй.

  - id: bare
    title: {en: Put the values into the templates as they are, ru: Подставляем значения в шаблоны как есть}
    play:
      playbook: site.yml
      args: [-e, '{"files": ["bare-flag", "bare-text", "bare-list", "ascii-json", "no-raw"]}']
    expect:
      equals:
        all: {ok: 1, changed: 1}
    explain:
      en: "Ansible is content: to it, a template is just text."
      ru: "Ansible доволен: для него шаблон — просто текст."

  - id: misread
    title: {en: Parse the files, ru: Разбираем файлы}
    probe:
      read:
        flag:
          command: read-toml bare-flag flag
          label: {en: boolean, ru: логическое}
        text:
          command: read-toml bare-text text
          label: {en: string, ru: строка}
        list:
          command: read-toml bare-list list
          label: {en: path in a list, ru: путь в списке}
        icon:
          command: read-toml ascii-json icon
          label: {en: emoji, ru: эмодзи}
        greeting:
          command: read-toml no-raw greeting
          label: {en: greeting, ru: приветствие}
    expect:
      equals:
        all:
          flag: invalid TOML
          text: invalid TOML
          list: 'C:\\data'
          icon: invalid TOML
          greeting: Hi, ansible
    explain:
      en: "Jinja2 writes values as Python would, and plain to_json escapes an emoji in a way that TOML forbids. Worst are the files that parse: a backslash is doubled, and the application's own placeholder is filled in."
      ru: "Jinja2 пишет значения по-питоновски, а обычный to_json экранирует эмодзи так, как в TOML нельзя. Хуже всего файлы, которые разобрались: обратная черта удвоена, а подстановка самого приложения уже заполнена."

  - id: safe
    title: {en: Render with to_json and raw, ru: Собираем с to_json и raw}
    play:
      playbook: site.yml
      args: [-e, '{"files": ["safe"]}']
    expect:
      equals:
        all: {ok: 1, changed: 1}
    explain:
      en: Compare safe.toml.j2 with the other templates.
      ru: Сравните safe.toml.j2 с остальными шаблонами.

  - id: read
    title: {en: Parse that file, ru: Разбираем этот файл}
    probe:
      read:
        flag:
          command: read-toml safe flag
          label: {en: boolean, ru: логическое}
        text:
          command: read-toml safe text
          label: {en: string, ru: строка}
        list:
          command: read-toml safe list
          label: {en: path in a list, ru: путь в списке}
        icon:
          command: read-toml safe icon
          label: {en: emoji, ru: эмодзи}
        greeting:
          command: read-toml safe greeting
          label: {en: greeting, ru: приветствие}
    expect:
      equals:
        all:
          flag: "False"
          text: My shop
          list: 'C:\data'
          icon: U+1F680
          greeting: "Hi, {{ user }}"
    explain:
      en: to_json suits booleans, strings and lists, with ensure_ascii=False for any script. It does not suit dictionaries or null, which TOML writes differently or lacks.
      ru: "to_json годится для логических значений, строк и списков, а с ensure_ascii=False — для любых знаков. Для словарей и null он не подходит: в TOML они пишутся иначе или их нет."
