format: 1
order: 510
topic: {en: Where other tools take over, ru: Где начинаются другие инструменты}
title: {en: "Patch a server, or replace it from a new image", ru: Править сервер или заменить его из нового образа}
steps:
  - id: fresh
    title: {en: Start two servers from one image, ru: Запускаем два сервера из одного образа}
    fresh: {nodes: 2, image: old}

  - id: edit
    title: {en: Raise the timeout by hand on both, ru: На обоих вручную поднимаем таймаут}
    shell: {all: sudo sed -i 's/^timeout=.*/timeout=60/' /opt/app/app.conf}

  - id: before
    title: &look {en: Look at the servers, ru: Смотрим на серверы}
    probe: &probes {file: ../../probes.txt}
    expect:
      equals:
        all: {workers: 2, timeout: 60}
    explain:
      en: The workers come from the image, and the timeout from an edit that nobody wrote down. Now we want eight workers.
      ru: Число воркеров задано в образе, а таймаут — правкой, которую никто не записал. Теперь нам нужно восемь воркеров.

  - id: patch
    title: {en: Make the change on node1 with a playbook, ru: На node1 вносим изменение плейбуком}
    play: {playbook: patch.yml}
    expect:
      equals:
        node1: {ok: 1, changed: 1}
    explain:
      en: The server keeps running, and one line in it changes.
      ru: Сервер продолжает работать, и в нём меняется одна строка.

  - id: diff
    title: {en: Make the same change in the Dockerfile, ru: Вносим то же изменение в Dockerfile}
    local: {run: "diff old/Dockerfile new/Dockerfile | grep '^[<>]'"}
    show: true

  - id: replace
    title:
      en: Build the new image, start node3 from it, and switch node2 off
      ru: Собираем новый образ, запускаем из него node3 и выключаем node2
    fresh: {nodes: 3, keep: true, image: new, down: [node2]}

  - id: after
    title: *look
    probe: *probes
    expect:
      equals:
        node1: {workers: 8, timeout: 60}
        node3: {workers: 8, timeout: 30}
    explain:
      en: The patched server keeps whatever the playbook does not describe. The replaced one has only what is in the image, so its drift is gone, and so is any data that it held.
      ru: "На исправленном сервере осталось всё, чего плейбук не описывает. На новом есть только то, что в образе: пропал дрейф, но пропали бы и данные."
    advice:
      en: patch.yml and new/Dockerfile should make the same change, and no other.
      ru: patch.yml и new/Dockerfile должны вносить одно и то же изменение и никаких других.
