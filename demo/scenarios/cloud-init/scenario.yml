format: 1
order: 520
topic: {en: Where other tools take over, ru: Где начинаются другие инструменты}
title: {en: cloud-init sets a node up only once, ru: cloud-init настраивает узел только один раз}
image: image
steps:
  - id: fresh
    title: {en: Boot a new node that has cloud-init, ru: Загружаем новый узел с cloud-init}
    fresh: {nodes: 1, systemd: true}

  - id: seed
    title: {en: Read the user-data that it was given, ru: Читаем выданный ему user-data}
    shell: {node1: sudo cat /var/lib/cloud/seed/nocloud/user-data}
    show: true

  - id: first
    title: &wait {en: Wait until cloud-init has finished, ru: "Ждём, пока cloud-init закончит работу"}
    probe: &probes
      wait: 90
      read:
        owner: &owner
          file: /opt/app
          get: user
          label: {en: directory owner, ru: владелец каталога}
        workers: &workers
          command: grep -soP '^workers=\K.*' /opt/app/app.conf || echo absent
          label: {en: workers, ru: воркеров}
        boots:
          command: cat /var/log/boots 2>/dev/null | wc -l
          label: {en: runs of bootcmd, ru: запусков bootcmd}
        finished:
          file: /run/cloud-init/result.json
          label: {en: finished, ru: закончил}
    expect:
      equals:
        node1: {finished: yes, boots: 1, owner: appuser, workers: 2}
    explain:
      en: The node set itself up at its first boot. Nobody had to log in for that.
      ru: Узел настроил себя при первой загрузке. Для этого никому не пришлось на него заходить.
    advice: &log
      en: Read /var/log/cloud-init.log on the node. A mistake in image/user-data shows there.
      ru: Прочитайте /var/log/cloud-init.log на узле. Там видны и ошибки в image/user-data.

  - id: edit
    title: {en: Change the node by hand, ru: Правим узел вручную}
    shell:
      node1: sudo sed -i 's/^workers=.*/workers=4/' /opt/app/app.conf && sudo chown root /opt/app

  - id: reboot
    title: {en: Reboot the node, ru: Перезагружаем узел}
    fresh: {nodes: 1, systemd: true, keep: true, restart: true}

  - id: second
    title: *wait
    probe: *probes
    expect:
      equals:
        node1: {finished: yes, boots: 2, owner: root, workers: 4}
    explain:
      en: cloud-init did run again, as bootcmd shows. But it knew this machine by its instance-id, so it left out write_files and runcmd.
      ru: cloud-init запускался снова, это видно по bootcmd. Но он узнал машину по instance-id и пропустил write_files и runcmd.
    advice: *log

  - id: apply
    title: {en: Apply the playbook, ru: Применяем плейбук}
    play: {playbook: ../../site.yml}
    expect:
      equals:
        node1: {ok: 3, changed: 2}
    explain:
      en: A playbook compares the node with its description at every run.
      ru: Плейбук сверяет узел с описанием при каждом запуске.

  - id: after
    title: {en: Look at the node, ru: Смотрим на узел}
    probe: {read: {owner: *owner, workers: *workers}}
    expect:
      equals:
        node1: {owner: appuser, workers: 2}
    explain:
      en: Use cloud-init for what a new machine needs before you can log in, and a playbook for what has to stay true.
      ru: "cloud-init годится для того, что нужно новой машине до первого входа. То, что должно оставаться верным, описывают в плейбуке."
