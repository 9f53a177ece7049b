format: 1
order: 230
topic: {en: What a green run does not tell you, ru: О чём молчит успешный запуск}
title: {en: A green run with tags says nothing of the rest, ru: Зелёный запуск с тегами молчит об остальном}
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}
    explain:
      en: Earlier nodes are replaced, so the experiments work in any order.
      ru: Прежние узлы заменены, поэтому опыты можно проводить в любом порядке.

  - id: mistyped
    title: {en: Run with a mistyped tag, ru: Запускаем с опечаткой в теге}
    play: {playbook: site.yml, args: [--tags, confgi]}
    expect:
      equals:
        all: {in_recap: no}
        run: {exit: 0, evaluated: no}
    explain:
      en: No task has this tag, so nothing ran, and Ansible calls that success.
      ru: Такого тега нет ни у одной задачи, ничего не выполнилось — и для Ansible это успех.

  - id: nothing
    title: {en: Look at the nodes, ru: Смотрим на узлы}
    probe: &state
      read:
        config:
          command: cat /etc/app.conf 2>/dev/null || echo absent
          label: {en: config, ru: конфигурация}
        user:
          command: id -un appuser 2>/dev/null || echo absent
          label: {en: user, ru: пользователь}
    expect:
      equals:
        all: {config: absent, user: absent}
    explain:
      en: The nodes are as blank as they were.
      ru: Узлы так и остались чистыми.

  - id: tagged
    title: {en: Run with the right tag, ru: Запускаем с верным тегом}
    play: {playbook: site.yml, args: [--tags, config]}
    expect:
      equals:
        all: {ok: 1, changed: 1, skipped: 0}
    explain:
      en: Tasks left out by a tag do not even count as skipped.
      ru: Задачи, отсечённые тегом, не попадают даже в skipped.

  - id: full
    title: {en: Run the whole playbook, ru: Запускаем плейбук целиком}
    play: {playbook: site.yml}
    expect:
      equals:
        all: {ok: 1, changed: 0, failed: 1}
        run: {exit: 2}
    explain:
      en: The fault was there all the time, in a task that the tagged runs never reached.
      ru: Ошибка была здесь всё время — в задаче, до которой запуски с тегами не доходили.

  - id: partial
    title: {en: Look at the nodes again, ru: Снова смотрим на узлы}
    probe: *state
    expect:
      equals:
        all: {config: workers=2, user: absent}
    explain:
      en: Use tags to save time while you debug. Let the regular run be a full one.
      ru: Теги хороши, чтобы экономить время при отладке. Регулярный запуск пусть будет полным.
