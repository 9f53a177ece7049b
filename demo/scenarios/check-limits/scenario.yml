format: 1
order: 220
topic: {en: What a green run does not tell you, ru: О чём молчит успешный запуск}
title: {en: What --syntax-check and --check cannot tell you, ru: Чего не скажут --syntax-check и --check}
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}
    explain:
      en: Earlier nodes are replaced, so the experiments work in any order.
      ru: Прежние узлы заменены, поэтому опыты можно проводить в любом порядке.

  - id: typo
    title: {en: Check the syntax of a playbook with a typo, ru: Проверяем синтаксис плейбука с опечаткой}
    play: {playbook: typo.yml, args: [--syntax-check]}
    expect:
      equals:
        run: {exit: 4}
    explain:
      en: It finds broken YAML and unknown modules, with no connection to any node.
      ru: Так находятся сломанный YAML и неизвестные модули — без подключения к узлам.

  - id: syntax
    title: {en: Check the syntax of a sound playbook, ru: Проверяем синтаксис исправного плейбука}
    play: {playbook: depends.yml, args: [--syntax-check]}
    expect:
      equals:
        run: {exit: 0}
    explain:
      en: This says that the playbook loads, and nothing about what it will do.
      ru: Это значит лишь, что плейбук загружается, и ничего не говорит о том, что он сделает.

  - id: dry-run
    title: {en: Dry-run it, ru: Делаем пробный прогон}
    play: {playbook: depends.yml, args: [--check, --diff]}
    expect:
      equals:
        all: {ok: 1, changed: 1, skipped: 1, failed: 1}
        run: {exit: 2}
    explain:
      en: The module predicted its diff. The command was skipped, so the next task missed its file and failed.
      ru: Модуль предсказал свои отличия. Команда пропущена, поэтому следующая задача не нашла её файла и упала.

  - id: forced
    title: {en: "Dry-run a task that has check_mode: false", ru: "Пробный прогон задачи с check_mode: false"}
    play: {playbook: forced.yml, args: [--check]}
    expect:
      equals:
        all: {ok: 1, changed: 1}
    explain:
      en: In the recap this looks like any other prediction.
      ru: В отчёте это выглядит как обычный прогноз.

  - id: after-dry-runs
    title: {en: See what the dry runs left, ru: "Смотрим, что оставили пробные прогоны"}
    probe: &state
      read:
        notice:
          command: cat /etc/notice 2>/dev/null || echo absent
          label: {en: notice, ru: объявление}
        settings:
          command: cat /etc/generated.conf 2>/dev/null || echo absent
          label: {en: settings, ru: настройки}
        mark:
          command: cat /etc/mark 2>/dev/null || echo absent
          label: {en: mark, ru: метка}
    expect:
      equals:
        all: {notice: absent, settings: absent, mark: touched}
    explain:
      en: "A skipped command cannot change a node. A task with check_mode: false can, and did."
      ru: "Пропущенная команда узел изменить не может. Задача с check_mode: false — может, и изменила."

  - id: real
    title:
      en: Really run the playbook whose dry run failed
      ru: По-настоящему запускаем плейбук, чей пробный прогон упал
    play: {playbook: depends.yml}
    expect:
      equals:
        all: {ok: 3, changed: 3}
    explain:
      en: The playbook was right all along.
      ru: Плейбук с самого начала был верен.

  - id: after
    title: {en: Look at the nodes, ru: Смотрим на узлы}
    probe: *state
    expect:
      equals:
        all: {notice: managed by Ansible, settings: mode=production}
    explain:
      en: "A dry run is a forecast: read it, but neither its success nor its failure is a proof."
      ru: "Пробный прогон — это прогноз: читать его стоит, но ни его успех, ни его ошибка ничего не доказывают."
