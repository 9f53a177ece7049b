format: 1
order: 100
title: {en: An upgrade that may fail, ru: 'Обновление, которое может не удаться'}
exercise:
  task:
    en: |
      Write `site.yml`, for all hosts. The two programs are in `/usr/local/bin`, and need root. The
      files named here are in `/var/lib/shop`. VERSION stands for `shop_version`, in
      `group_vars/all.yml`.

      1. On a host that has the file `frozen`, neither program runs. On any other, each run calls
         `shop-upgrade VERSION` once.
      2. Where that exits with any code but 0, `shop-rollback` runs once. It needs no arguments.
         The run still ends with no failed host.
      3. The file `maintenance` exists whenever one of the programs runs, and on no host after the
         run.
      4. After the run, the file `status` has one line: `frozen`, `upgraded to VERSION` or
         `rolled back`.
      5. All this holds for a later run too, with another version, and with other hosts frozen or
         failing.
      6. If `shop_version` is not a whole number, as with `latest`, the run fails and changes
         nothing on any host.

      The programs note their calls in the file `calls`. Leave that file to them.

      The lab runs `site.yml` on new nodes, set up as your practice nodes were at the start, and
      reboots them before it looks. It uses its own copy of `inventory.ini`. A run that fails when
      it should not ends the grading of this task.
    ru: |
      Напишите `site.yml` для всех узлов. Обе программы лежат в `/usr/local/bin` и требуют прав
      root. Названные здесь файлы находятся в `/var/lib/shop`. VERSION — значение `shop_version` из
      `group_vars/all.yml`.

      1. На узле, где есть файл `frozen`, ни одна из программ не запускается. На любом другом каждый
         запуск один раз вызывает `shop-upgrade VERSION`.
      2. Там, где она вернула любой код, кроме 0, один раз выполняется `shop-rollback`.
         Аргументы ей не нужны. Запуск при этом завершается без отказавших узлов.
      3. Файл `maintenance` существует всё время, пока работает любая из программ, а после запуска
         его нет ни на одном узле.
      4. После запуска в файле `status` одна строка: `frozen`, `upgraded to VERSION` или
         `rolled back`.
      5. Всё это верно и для следующего запуска, с другой версией, когда заморожены или дают сбой
         другие узлы.
      6. Если `shop_version` — не целое число, например `latest`, запуск завершается ошибкой и
         ничего не меняет ни на одном узле.

      Программы записывают свои вызовы в файл `calls`. Сами его не трогайте.

      Лаборатория запускает `site.yml` на новых узлах, таких же, какими сначала были ваши учебные, и
      перед проверкой перезагружает их. Копия `inventory.ini` у неё своя. Если запуск завершится
      непредусмотренной ошибкой, проверка этого задания на нём закончится.
  why:
    en: >-
      The version is checked first and outside the block, where no `rescue` can swallow the refusal.
      One `when` on the block covers all three of its parts. `rescue` runs only after a failure and
      ends it, so the host goes on. `always` runs either way, which makes it the place to end the
      maintenance. Each path only notes its outcome, and one task at the end writes it.
    ru: >-
      Версия проверяется первой и вне блока, где отказ не поглотит никакой `rescue`. Один `when` у
      блока действует на все три его части. `rescue` выполняется только после ошибки и снимает её,
      так что узел продолжает работу. `always` выполняется в любом случае, поэтому обслуживание
      заканчивают там. Каждая ветка только запоминает свой итог, а записывает его одна задача в
      конце.
  revise: [conditions, commands, assert, rescue]
  packages: [bc, git, hello, nginx, nginx-core, nginx-full, nginx-light, redis, redis-server, tree]
  wording:
    - {en: Write your playbook here., ru: Напишите здесь свой плейбук.}
    - en: The shop is upgraded where it can be
      ru: Магазин обновлён там, где это возможно
    - {en: The version is a whole number, ru: Версия — целое число}
    - {en: See whether the host is frozen, ru: 'Узнать, заморожен ли узел'}
    - {en: 'Upgrade, or go back', ru: Обновить или откатить}
    - {en: Begin the maintenance, ru: Начать обслуживание}
    - {en: Run the upgrade, ru: Запустить обновление}
    - {en: Note the success, ru: Запомнить успех}
    - {en: Run the rollback, ru: Запустить откат}
    - {en: Note the failure, ru: Запомнить неудачу}
    - {en: End the maintenance, ru: Закончить обслуживание}
    - {en: The status is written, ru: Итог записан}
steps:
  - id: fresh
    title: {en: Start blank nodes, ru: Поднимаем чистые узлы}
    fresh: {nodes: 3, systemd: true}

  - id: prepare
    title: {en: Set up the exam's servers, ru: Готовим серверы для экзамена}
    shell:
      all: |
        sudo sh -e <<'END'
        node=$(hostname)
        mkdir -p /etc/shop /etc/ansible/facts.d /srv/dist /var/lib/shop
        printf '%s\n' '# The role of this server.' role=unknown role_checked=never interval=60 > /etc/shop/agent.conf
        printf '%s\n' '[Service]' 'ExecStart=/bin/sleep infinity' '[Install]' WantedBy=multi-user.target \
          > /etc/systemd/system/old-agent.service
        systemctl enable --quiet --now old-agent
        useradd --create-home intern
        useradd --create-home reports

        cd /usr/local/bin
        for name in report vacuum sync tidy; do echo '#!/bin/sh' > "shop-$name"; done
        printf '%s\n' '0 4 1 1 * root /usr/local/bin/shop-sync' '0 5 1 1 * root /usr/local/bin/shop-tidy' > /etc/cron.d/shop
        cat > shop-upgrade <<'SCRIPT'
        #!/bin/sh -e
        [ -e /var/lib/shop/maintenance ] && mode=closed || mode=open
        echo "upgrade $* (shop $mode)" >> /var/lib/shop/calls
        [ ! -e /var/lib/shop/damaged ] || { echo 'The data is damaged.' >&2; exit "$(cat /var/lib/shop/damaged)"; }
        SCRIPT
        cat > shop-rollback <<'SCRIPT'
        #!/bin/sh -e
        [ -e /var/lib/shop/maintenance ] && mode=closed || mode=open
        echo "rollback (shop $mode)" >> /var/lib/shop/calls
        SCRIPT
        chmod 755 shop-*

        case $node in
          node1)
            echo '{"tag": "A-1041", "supplies": [{"watts": 450}, {"watts": 300}]}' > /etc/ansible/facts.d/asset.fact ;;
          node2)
            touch /var/lib/shop/frozen ;;
          node3)
            echo '{"supplies": [{"watts": 800}]}' > /etc/ansible/facts.d/asset.fact
            echo 1 > /var/lib/shop/damaged
            mkdir -p /srv/ledger/old
            for name in sales.csv draft.tmp old/returns.csv old/import.tmp; do echo "$name" > "/srv/ledger/$name"; done
            exit ;;
        esac
        useradd --create-home --groups video packer
        cd "$(mktemp -d)"
        mkdir pages
        for version in 1 2; do
          echo "Manual $version" | tee index.html > pages/start.html
          tar -czf "/srv/dist/manual-$version.tar.gz" index.html pages
        done
        rm -r "$PWD"
        END

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini]}
    expect:
      claims: [runs]

  - id: reboot
    title: {en: Reboot the nodes, ru: Перезагружаем узлы}
    fresh: {nodes: 3, systemd: true, keep: true, restart: true}

  - id: calls
    title: {en: Each host gets the right calls, ru: На каждом узле нужные вызовы}
    points: 2
    probe:
      read:
        calls:
          command: sudo sed 's/ (shop .*//' /var/lib/shop/calls 2> /dev/null | paste -sd ';' | grep . || echo none
          label: {en: calls, ru: вызовы}
    expect:
      equals:
        node1: {calls: upgrade 7}
        node2: {calls: none}
        node3: {calls: upgrade 7;rollback}
    advice:
      en: node2 is frozen, and the upgrade fails on node3. Each program runs at most once, as root, and shop-rollback only after a failure. ignore_errors keeps a rescue from running.
      ru: node2 заморожен, а на node3 обновление не удаётся. Каждая программа выполняется не больше одного раза, от root, а shop-rollback — только после ошибки. При ignore_errors rescue не выполняется.

  - id: maintenance
    title:
      en: The maintenance lasts only for the work
      ru: Обслуживание длится только на время работы
    points: 2
    probe:
      read:
        during:
          command: sudo grep -qs 'shop closed' /var/lib/shop/calls && ! sudo grep -qs 'shop open' /var/lib/shop/calls && echo yes || echo no
          label:
            en: the programs ran with maintenance there
            ru: программы работали при файле maintenance
          advice:
            en: The file has to be made before shop-upgrade runs, and to stay until shop-rollback has run too.
            ru: Файл нужно создать до вызова shop-upgrade, и он должен оставаться, пока не отработает и shop-rollback.
        after:
          file: /var/lib/shop/maintenance
          label: {en: maintenance is still there, ru: файл maintenance остался}
          advice:
            en: The file has to go after a success as well as after a failure. A task under always runs in both cases.
            ru: Файл нужно удалять и после успеха, и после ошибки. Задача из always выполняется в обоих случаях.
    expect:
      equals:
        all: {after: 'no'}
        node1: {during: 'yes'}
        node3: {during: 'yes'}

  - id: status
    title: {en: The status tells what happened, ru: 'В status записано, что произошло'}
    points: 2
    probe:
      read:
        status:
          command: sudo cat /var/lib/shop/status 2> /dev/null | xargs | grep . || echo absent
          label: {en: status, ru: status}
    expect:
      equals:
        node1: {status: upgraded to 7}
        node2: {status: frozen}
        node3: {status: rolled back}
    advice:
      en: Every host needs the one line for its outcome, a frozen host too. The upgrade fails on node3, and node2 is frozen.
      ru: На каждом узле, в том числе замороженном, нужна одна строка с его итогом. На node3 обновление не удаётся, а node2 заморожен.

  - id: change
    title:
      en: Freeze another host, and damage another
      ru: Замораживаем другой узел и ломаем другой
    shell:
      node1: sudo rm -f /var/lib/shop/calls; echo 3 | sudo tee /var/lib/shop/damaged
      node2: sudo rm -f /var/lib/shop/calls /var/lib/shop/frozen
      node3: sudo rm -f /var/lib/shop/calls; sudo touch /var/lib/shop/frozen

  - id: other
    title: {en: Run it with other values, ru: Запускаем с другими значениями}
    play:
      playbook: starter/site.yml
      inventory: [inventory.ini]
      args: [-e, '{"shop_version": 12}']

  - id: followed
    title:
      en: A later run follows the hosts and the version
      ru: Следующий запуск учитывает узлы и версию
    points: 2
    probe:
      read:
        calls:
          command: sudo sed 's/ (shop .*//' /var/lib/shop/calls 2> /dev/null | paste -sd ';' | grep . || echo none
          label: {en: calls, ru: вызовы}
        status:
          command: sudo cat /var/lib/shop/status 2> /dev/null | xargs | grep . || echo absent
          label: {en: status, ru: status}
        after:
          file: /var/lib/shop/maintenance
          label: {en: maintenance is still there, ru: файл maintenance остался}
          advice:
            en: The file has to go after every run. A task under always runs after a success and after a failure.
            ru: Файл нужно удалять после каждого запуска. Задача из always выполняется и после успеха, и после ошибки.
    expect:
      equals:
        all: {after: 'no'}
        node1: {calls: upgrade 12;rollback, status: rolled back}
        node2: {calls: upgrade 12, status: upgraded to 12}
        node3: {calls: none, status: frozen}
    advice:
      en: This time the version was 12, node3 was frozen, and the upgrade exited with 3 on node1. A host, a code or the version may be typed in, or the old status may have stayed.
      ru: На этот раз версия была 12, node3 был заморожен, а на node1 обновление вернуло код 3. Возможно, узел, код или версия вписаны в плейбук или остался старый status.

  - id: refused
    title:
      en: A bad version fails the run, and changes nothing
      ru: Неверная версия даёт ошибку и ничего не меняет
    points: 1
    play:
      playbook: starter/site.yml
      inventory: [inventory.ini]
      snapshot: true
      args: [-e, '{"shop_version": "latest"}']
    expect:
      equals:
        run: {exit: 2}
        all: {files_changed: 0}
    advice:
      en: The lab set shop_version to latest. The check has to come before any change, and outside the block, whose rescue would hide the failure.
      ru: 'Лаборатория задала shop_version равной latest. Проверка должна стоять до всех изменений и вне блока: его rescue скрыл бы ошибку.'

  - id: fraction
    title: {en: A fraction is refused too, ru: Дробная версия тоже отклоняется}
    points: 1
    play:
      playbook: starter/site.yml
      inventory: [inventory.ini]
      snapshot: true
      args: [-e, '{"shop_version": 7.5}']
    expect:
      equals:
        run: {exit: 2}
        all: {files_changed: 0}
    advice:
      en: The lab set shop_version to 7.5. The test "is number" accepts it, and the filter int turns that into 7, so neither is enough.
      ru: Лаборатория задала shop_version равной 7.5. Проверку «is number» такое значение проходит, а фильтр int превращает его в 7, поэтому ни того ни другого недостаточно.
