format: 1
order: 90
title: {en: Scheduled jobs, ru: Задания по расписанию}
exercise:
  task:
    en: |
      Write `site.yml`. The programs named here are in `/usr/local/bin`, and the accounts exist. A
      job is one line for cron, in a crontab or in `/etc/cron.d`, that runs its program by the full
      path.

      1. Only the hosts of `web` have one job for `shop-report`, which runs as `reports`. It runs
         from Monday to Friday, every `report_minutes` minutes, first at 09:00 and last before
         18:00.
      2. Only the hosts of `db` have one job for `shop-vacuum`, which runs as root, on Sundays at
         03:15.
      3. On every host, someone has written two jobs into `/etc/cron.d/shop`. The one for
         `shop-sync` must no longer run. The other stays as it is.
      4. A second run changes nothing.
      5. `report_minutes` is in `group_vars/all.yml`. Another value takes effect in one more run,
         and there is still one job. The value divides 60, and is at most 30.

      The lab runs `site.yml` on new nodes, set up as your practice nodes were at the start, and
      reboots them before it looks. It uses its own copy of `inventory.ini`. A run that fails when
      it should not ends the grading of this task.
    ru: |
      Напишите `site.yml`. Названные здесь программы лежат в `/usr/local/bin`, учётные записи уже
      есть. Задание — это одна строка для cron, в crontab или в `/etc/cron.d`, которая запускает
      программу по полному пути.

      1. Только на узлах `web` есть одно задание для `shop-report`, от имени `reports`. Оно
         выполняется с понедельника по пятницу каждые `report_minutes` минут, первый раз в 09:00, а
         последний — раньше 18:00.
      2. Только на узлах `db` есть одно задание для `shop-vacuum`, от имени root, по воскресеньям в
         03:15.
      3. На каждом узле кто-то вписал два задания в `/etc/cron.d/shop`. Задание с `shop-sync` больше
         не должно выполняться. Второе остаётся как есть.
      4. Второй запуск ничего не меняет.
      5. Переменная `report_minutes` задана в `group_vars/all.yml`. Другое значение вступает в силу
         за один следующий запуск, и задание остаётся одно. Значение — делитель 60, не больше 30.

      Лаборатория запускает `site.yml` на новых узлах, таких же, какими сначала были ваши учебные, и
      перед проверкой перезагружает их. Копия `inventory.ini` у неё своя. Если запуск завершится
      непредусмотренной ошибкой, проверка этого задания на нём закончится.
  why:
    en: >-
      The module `cron` finds its job again by `name`, so the name holds no value that may change. A
      range of hours includes its last hour whole, which makes it `9-17`. A field that is left out
      means every value, so the weekly job names its minute too. The old job was written by hand and
      has no such name, so `cron` cannot remove it, and `lineinfile` does.
    ru: >-
      Модуль `cron` находит своё задание по `name`, поэтому в имени нет значений, которые могут
      измениться. Диапазон часов включает последний час целиком, отсюда `9-17`. Пропущенное поле
      означает любое значение, поэтому у еженедельного задания указана и минута. Старое задание
      вписано вручную и такого имени не имеет, так что `cron` его не удалит: это делает
      `lineinfile`.
  revise: [schedule, edit-config]
  packages: [bc, git, hello, nginx, nginx-core, nginx-full, nginx-light, redis, redis-server, tree]
  wording:
    - {en: Write your playbook here., ru: Напишите здесь свой плейбук.}
    - {en: The jobs are scheduled, ru: Задания запланированы}
    - {en: The report runs in working hours, ru: Отчёт запускается в рабочее время}
    - {en: The vacuum runs on Sundays, ru: Очистка запускается по воскресеньям}
    - {en: The old job is gone, ru: Старое задание удалено}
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

  - id: reader
    title:
      en: Install a program that lists cron's jobs
      ru: Ставим программу, которая перечисляет задания cron
    shell:
      all: |
        sudo tee /usr/local/sbin/list-jobs > /dev/null <<'END'
        #!/usr/bin/python3
        """Prints the cron jobs that run a program, with each schedule in one spelling."""
        import glob, os, re, sys

        DAYS = "sun mon tue wed thu fri sat".split()
        RANGES = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 7)]

        def spell(field, low, high):
            values = set()
            for part in field.lower().split(","):
                for number, day in enumerate(DAYS):
                    part = part.replace(day, str(number))
                match = re.fullmatch(r"(?:\*|(\d+)-(\d+))(?:/0*([1-9]\d*))?|(\d+)", part)
                if not match:
                    return field
                first, last = match[1] or match[4] or low, match[2] or match[4] or high
                values.update(range(int(first), int(last) + 1, int(match[3] or 1)))
            if high == 7:
                values, high = {value % 7 for value in values}, 6
            values = sorted(values)
            # With days of the month spelt out, cron also runs the job outside its days of the week.
            if values == list(range(low, high + 1)) and (high != 31 or field[0] == "*"):
                return "*"
            if len(values) > 2 and values[-1] - values[0] == len(values) - 1:
                return f"{values[0]}-{values[-1]}"
            return ",".join(map(str, values))

        def is_read_by_cron(path):
            if not os.path.isfile(path):
                return False
            last_line = open(path, errors="replace").read().rpartition("\n")[2].strip()
            if last_line and not last_line.startswith("#"):
                return False
            if not path.startswith("/etc/"):
                return True
            status = os.stat(path)
            is_only_roots = status.st_uid == 0 and not status.st_mode & 0o022
            return is_only_roots and re.fullmatch(r"[\w-]+", os.path.basename(path))

        jobs = []
        for path in ["/etc/crontab", *glob.glob("/etc/cron.d/*"), *glob.glob("/var/spool/cron/crontabs/*")]:
            name, is_shared = os.path.basename(path), path.startswith("/etc/")
            if not is_read_by_cron(path):
                continue
            for line in open(path, errors="replace"):
                if re.match(rf"[^#]*/usr/local/bin/{sys.argv[1]}(?![\w./-])", line):
                    words = line.split()
                    count = 1 if words[0].startswith("@") else 5
                    times = [spell(word, *limits) for word, limits in zip(words[:count], RANGES)]
                    user = "".join(words[count : count + 1]) if is_shared else name
                    jobs.append(f"{user}: {' '.join(times)}")
        print("; ".join(sorted(jobs)) or "none")
        END

  - id: report
    title:
      en: The report runs in working hours, on web
      ru: Отчёт запускается в рабочее время, на web
    points: 3
    probe:
      read:
        jobs:
          command: sudo python3 /usr/local/sbin/list-jobs shop-report
          label: {en: jobs with shop-report, ru: задания с shop-report}
    expect:
      equals:
        all: {jobs: 'reports: 0,20,40 9-17 * * 1-5'}
        node3: {jobs: none}
    advice:
      en: 'Only web gets this one job, with user: reports and the full path. A range of hours includes its last hour whole. cron skips a file in /etc/cron.d whose name has a dot, whose last line has no line break, or that anyone but root may write.'
      ru: 'Это одно задание нужно только на web, с user: reports и полным путём. Диапазон часов включает последний час целиком. cron пропускает файл в /etc/cron.d, если в его имени есть точка, в конце нет перевода строки или писать в него может не только root.'

  - id: vacuum
    title:
      en: The vacuum runs on Sundays, on db
      ru: Очистка запускается по воскресеньям, на db
    points: 2
    probe:
      read:
        jobs:
          command: sudo python3 /usr/local/sbin/list-jobs shop-vacuum
          label: {en: jobs with shop-vacuum, ru: задания с shop-vacuum}
    expect:
      equals:
        all: {jobs: none}
        node3: {jobs: 'root: 15 3 * * 0'}
    advice:
      en: Only db gets this one job, as root and with the full path. It needs a minute, an hour and a day of the week, where Sunday is 0. cron skips a file in /etc/cron.d whose name has a dot, whose last line has no line break, or that anyone but root may write.
      ru: Это одно задание нужно только на db, от root и с полным путём. У него должны быть минута, час и день недели; воскресенье — это 0. cron пропускает файл в /etc/cron.d, если в его имени есть точка, в конце нет перевода строки или писать в него может не только root.

  - id: old
    title:
      en: Of the two old jobs, only one stays
      ru: Из двух старых заданий осталось одно
    points: 2
    probe:
      read:
        sync:
          command: sudo python3 /usr/local/sbin/list-jobs shop-sync
          label: {en: jobs with shop-sync, ru: задания с shop-sync}
          advice:
            en: The module cron removes only a job that it has marked with a name. A line that was written by hand goes with lineinfile, on every host.
            ru: Модуль cron удаляет только задание, которое сам пометил именем. Строку, вписанную вручную, удаляет lineinfile, и на каждом узле.
        tidy:
          command: sudo python3 /usr/local/sbin/list-jobs shop-tidy
          label: {en: jobs with shop-tidy, ru: задания с shop-tidy}
          advice:
            en: The other job in /etc/cron.d/shop has to stay as it is, so remove one line and not the file.
            ru: Второе задание в /etc/cron.d/shop должно остаться как есть, поэтому удаляйте одну строку, а не файл.
    expect:
      equals:
        all: {sync: none, tidy: 'root: 0 5 1 1 *'}

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini], snapshot: true}
    expect:
      claims: [idempotent, runs]

  - id: other
    title: {en: Run it with other values, ru: Запускаем с другими значениями}
    play:
      playbook: starter/site.yml
      inventory: [inventory.ini]
      args: [-e, '{"report_minutes": 15}']

  - id: followed
    title:
      en: Another interval changes the one job
      ru: Другой интервал меняет то же задание
    points: 3
    probe:
      nodes: [node1, node2]
      read:
        jobs:
          command: 'sudo python3 /usr/local/sbin/list-jobs shop-report | sed -E ''s/[a-z]+: ([^ ]+)[^;]*/\1/g'''
          label: {en: minutes of the jobs with shop-report, ru: минуты заданий с shop-report}
          if_found:
            '*;*':
              en: There is more than one job. cron finds its job again by name, so a name that holds the interval adds another.
              ru: Заданий больше одного. cron находит своё задание по name, поэтому имя с интервалом внутри добавляет ещё одно.
    expect:
      equals:
        all: {jobs: '0,15,30,45'}
    advice:
      en: The lab set report_minutes to 15. The minutes have to come from that variable, as */ and its value.
      ru: 'Лаборатория задала report_minutes равной 15. Минуты должны браться из этой переменной: */ и её значение.'
