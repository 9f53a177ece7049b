format: 1
order: 330
topic: {en: When something goes wrong, ru: Когда что-то пошло не так}
title: {en: Repeating a failed run can do harm, ru: Повтор упавшего запуска может навредить}
steps:
  - id: fresh
    title: {en: Start from two blank nodes, ru: Начинаем с двух чистых узлов}
    fresh: {nodes: 2}

  - id: shop
    title: {en: "Set up two shops, each with a price of 100", ru: Готовим два магазина с ценой 100}
    shell:
      all: sudo install -d -o student /srv/shop && cd /srv/shop && echo 100 > price && echo old > version && touch catalog

  - id: bare
    title: {en: Release to node1 with bare commands, ru: Выкатываем на node1 командами без условий}
    play: &bare {playbook: bare.yml}
    expect:
      equals:
        node1: {ok: 2, changed: 2, failed: 1}
        run: {exit: 2}
    explain:
      en: Two commands raised the price and moved a file. The last task failed, because nobody had uploaded the new version.
      ru: "Две команды подняли цену и перенесли файл. Последняя задача упала: новую версию забыли загрузить."

  - id: guarded
    title: {en: Release to node2 with creates and removes, ru: Выкатываем на node2 с creates и removes}
    play: &guarded {playbook: guarded.yml}
    expect:
      equals:
        node2: {ok: 2, changed: 2, failed: 1}
        run: {exit: 2}
    explain:
      en: So far there is no difference. Ansible undoes nothing, so both nodes are left halfway.
      ru: Пока разницы нет. Ansible ничего не отменяет, поэтому оба узла остались на полпути.

  - id: upload
    title: {en: Upload the missing version, ru: Загружаем недостающую версию}
    shell: {all: echo new > /srv/shop/upload}

  - id: bare-again
    title: {en: Repeat the bare release, ru: Повторяем выкат без условий}
    play: *bare
    expect:
      equals:
        node1: {ok: 1, changed: 1, failed: 1}
        run: {exit: 2}
    explain:
      en: The first command ran again. The second found its file gone and failed, so this release can never finish.
      ru: Первая команда выполнилась снова. Вторая не нашла свой файл и упала, так что этот выкат уже не завершится.

  - id: guarded-again
    title: {en: Repeat the guarded release, ru: Повторяем выкат с условиями}
    play: *guarded
    expect:
      equals:
        node2: {ok: 3, changed: 1}
    explain:
      en: creates leaves a command out if its file exists, and removes if its file is gone. Only the unfinished task changed anything.
      ru: С creates команда не выполняется, если файл есть, а с removes — если его нет. Что-то изменила только недоделанная задача.
    advice: &guards
      en: Look at creates and removes in guarded.yml.
      ru: Посмотрите на creates и removes в guarded.yml.

  - id: after
    title: {en: Look at the nodes, ru: Смотрим на узлы}
    probe:
      read:
        price: {file: /srv/shop/price, get: content, label: {en: price, ru: цена}}
        version: {file: /srv/shop/version, get: content, label: {en: version, ru: версия}}
    expect:
      equals:
        node1: {price: 120, version: old}
        node2: {price: 110, version: new}
    explain:
      en: On node1 the price went up twice. A failed run is safe to repeat only if every task in it is idempotent.
      ru: На node1 цена выросла дважды. Упавший запуск безопасно повторять, только если каждая его задача идемпотентна.
    advice: *guards
