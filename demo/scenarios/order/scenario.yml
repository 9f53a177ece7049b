format: 1
order: 120
topic: {en: Writing a playbook, ru: Как писать плейбук}
title: {en: "Order matters, and a dry run can miss it", ru: "Порядок важен, а пробный прогон этого не видит"}
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}
    explain:
      en: Earlier nodes are replaced, so the experiments work in any order.
      ru: Прежние узлы заменены, поэтому опыты можно проводить в любом порядке.

  - id: dry-run
    title:
      en: Dry-run a playbook that has the directory before the user
      ru: Пробный прогон плейбука, где каталог стоит раньше пользователя
    play: {playbook: wrong-order.yml, args: [--check]}
    expect:
      equals:
        all: {ok: 3, changed: 3}
    explain:
      en: The dry run sees that the directory is missing and stops there. It never looks the owner up.
      ru: Пробный прогон видит, что каталога нет, и на этом останавливается. Владельца он не ищет.

  - id: real
    title: {en: Run it for real, ru: Запускаем по-настоящему}
    play: {playbook: wrong-order.yml}
    expect:
      equals:
        all: {ok: 0, failed: 1}
        run: {exit: 2}
    explain:
      en: Tasks run from top to bottom. On a server that already had the user, this fault would stay hidden.
      ru: Задачи идут сверху вниз. На сервере, где пользователь уже был, эта ошибка осталась бы незаметной.

  - id: half
    title: {en: Look at the nodes, ru: Смотрим на узлы}
    probe: &state
      read:
        user:
          command: id -un appuser 2>/dev/null || echo absent
          label: {en: user, ru: пользователь}
        owner:
          command: stat -c %U /opt/app 2>/dev/null || echo absent
          label: {en: directory owner, ru: владелец каталога}
        config:
          command: test -e /opt/app/app.conf && echo present || echo absent
          label: {en: config, ru: конфигурация}
    expect:
      equals:
        all: {user: absent, owner: root, config: absent}
    explain:
      en: The failed task reported no change, yet it left a directory behind. Nothing is rolled back.
      ru: Упавшая задача не сообщила об изменениях, но каталог оставила. Отката не бывает.

  - id: right
    title: {en: Apply the playbook with the user first, ru: "Применяем плейбук, где пользователь идёт первым"}
    play: {playbook: ../../site.yml}
    expect:
      equals:
        all: {ok: 3, changed: 3}
    explain:
      en: A description of state picks up from half a state; no clean-up is needed first.
      ru: Описание состояния продолжает с половины пути; прибирать заранее не нужно.

  - id: whole
    title: {en: Look at the nodes again, ru: Снова смотрим на узлы}
    probe: *state
    expect:
      equals:
        all: {user: appuser, owner: appuser, config: present}
    explain:
      en: "Try every playbook on a blank node: only there does a wrong order show."
      ru: "Пробуйте каждый плейбук на чистом узле: только там неверный порядок и виден."
