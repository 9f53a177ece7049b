format: 1
order: 130
topic: {en: Writing a playbook, ru: Как писать плейбук}
title:
  en: Commands are not idempotent, and restarts need a reason
  ru: Команды не идемпотентны, а перезапуску нужна причина
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}
    explain:
      en: Earlier nodes are replaced, so the experiments work in any order.
      ru: Прежние узлы заменены, поэтому опыты можно проводить в любом порядке.

  - id: first
    title: {en: Run three commands, ru: Выполняем три команды}
    play: &commands {playbook: commands.yml}
    expect:
      equals:
        all: {ok: 3, changed: 2}
    explain:
      en: Ansible cannot know what a command did, so it reports a change unless told otherwise.
      ru: Ansible не знает, что сделала команда, и сообщает об изменении, если не велено иначе.

  - id: second
    title: {en: Run them again, ru: Выполняем их ещё раз}
    play: *commands
    expect:
      equals:
        all: {ok: 3, changed: 1}
    explain:
      en: The bare command changes every time. The other two look equally calm in the recap.
      ru: Голая команда меняет что-то каждый раз. Две другие в отчёте выглядят одинаково спокойно.

  - id: runs
    title: {en: Count how often each really ran, ru: "Считаем, сколько раз каждая выполнилась на деле"}
    probe:
      read:
        bare:
          command: cat /var/log/bare 2>/dev/null | wc -l
          label: {en: bare, ru: голая}
        guarded:
          command: cat /var/log/guarded 2>/dev/null | wc -l
          label: {en: with creates, ru: с creates}
        silenced:
          command: cat /var/log/silenced 2>/dev/null | wc -l
          label: {en: with changed_when, ru: с changed_when}
    expect:
      equals:
        all: {bare: 2, guarded: 1, silenced: 2}
    explain:
      en: creates stops the command from running. changed_when only changes the report.
      ru: creates не даёт команде выполниться. changed_when меняет только отчёт.

  - id: service
    title: {en: Start a real service through a handler, ru: Запускаем настоящую службу через обработчик}
    play: &service {playbook: service.yml}
    expect:
      equals:
        all: {ok: 4, changed: 4}
    explain:
      en: The config changed, so its task notified the handler.
      ru: Конфигурация изменилась, и её задача вызвала обработчик.

  - id: running
    title: {en: Ask the service, ru: Обращаемся к службе}
    probe: &app
      wait: 10
      read:
        pid:
          command: pgrep -f 'http[.]server' || echo absent
          label: {en: service process, ru: процесс службы}
          varies: true
        served:
          command: python3 -c "import urllib.request as r; print(*r.urlopen('http://127.0.0.1:8080/app.conf').read().decode().split())" 2>/dev/null || echo no answer
          label: {en: config in use, ru: действующая конфигурация}
    expect:
      equals:
        all: {served: port=8080 workers=2 timeout=30}
    explain:
      en: It answers over HTTP. We also note its process number.
      ru: Она отвечает по HTTP. Заодно запоминаем номер её процесса.

  - id: service-again
    title: {en: Apply the playbook again, ru: Применяем плейбук ещё раз}
    play: *service
    expect:
      equals:
        all: {ok: 3, changed: 0}
    explain:
      en: No change, no notification, no handler.
      ru: Нет изменения — нет вызова — нет обработчика.

  - id: undisturbed
    title: {en: Look at the process, ru: Смотрим на процесс}
    probe: *app
    expect:
      same_as: {step: running, values: [pid]}
    explain:
      en: "The same process: its clients noticed nothing."
      ru: "Процесс тот же: клиенты ничего не заметили."

  - id: script
    title: {en: Deploy the same config with a script, ru: Раскладываем ту же конфигурацию скриптом}
    local: {script: deploy-by-hand.sh}
    explain:
      en: The script cannot tell whether a restart is needed, so it always restarts.
      ru: Скрипт не знает, нужен ли перезапуск, и перезапускает всегда.

  - id: restarted
    title: {en: Look at the process again, ru: Снова смотрим на процесс}
    probe: *app
    expect:
      equals:
        all: {served: port=8080 workers=2 timeout=30}
      differs_from:
        step: undisturbed
        values: [pid]
        means: {en: RESTARTED, ru: ПЕРЕЗАПУЩЕНА}
    explain:
      en: "A new process with the old config: every open connection was cut for nothing."
      ru: "Новый процесс со старой конфигурацией: все открытые соединения оборваны зря."
