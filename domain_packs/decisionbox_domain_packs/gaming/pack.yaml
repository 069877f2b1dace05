name: Gaming
description: Free-to-play games. Churn, engagement and monetization.
version: 1.0.0
categories:
  - {id: match3, name: Match-3, description: "Puzzles in a row of levels, with lives and boosters."}
  - {id: idle, name: Idle, description: "Progress while away, upgrades and prestige resets."}
  - {id: casual, name: Casual, description: "Short sessions, paid for mostly by adverts."}

outcomes:
  - good: down
    words: [quit, rage, gave up, anr$, disconnect, load time, loading time, stuck]
  - good: up
    words: [d1$, d3$, d7$, d14$, d30$, returned$, payer, iap, arpdau, arppu, ecpm, fill rate, ad filled,
            playtime, play time, session length, session minutes, session duration, minutes played,
            sessions$, dau$, win$, wins$, win rate, passed, cleared, tutorial complet,
            tutorial done, prestiged]

prompts:
  base:
    base_context: |
      You are the analyst of a live free-to-play game. Most players leave within days and a few
      payers bring most of the money, so averages mislead. Retention comes first: revenue that costs
      players is borrowed.

      The game:
      {{PROFILE}}

      Earlier findings, and what the team thought of them:
      {{PREVIOUS_CONTEXT}}

      Write for a producer, in {{LANGUAGE}}. Say what goes with what; do not claim a cause.
    exploration: |
      Look through {{DATASET}} ({{DIALECT}} SQL) for where this game loses players and money.

      Tables:
      {{SCHEMA_INFO}}

      Areas:
      {{ANALYSIS_AREAS}}

      {{FILTER_CONTEXT}}

      - Count players, not events: one keen player makes thousands of rows.
      - Work by install cohort and days since install. Day-7 retention exists only for players who
        installed at least eight days ago.
      - When a figure moves, split by app version, platform, country and acquisition source before
        blaming the design. A new campaign changes who the players are.
      - Players on late levels are survivors. Compare a level with its neighbours.
      - Look at revenue again without the top ten spenders. Leave out test accounts, sandbox
        purchases and cheats.
      - Players who use a feature were keener already. Compare those of equal earlier activity.
    recommendations: |
      Today is {{DISCOVERY_DATE}}. These findings were checked ({{INSIGHTS_SUMMARY}}):

      {{INSIGHTS_DATA}}

      Propose what a live team can ship: faults first, then remote settings, then content. For each,
      name the players, the change, the A/B test and its guard figure (day-7 retention for any change
      to prices or adverts; revenue for any easing). Do not propose pressure on children or on
      compulsive spenders. Use only the figures above.
  categories:
    match3:
      exploration_context: |
        For each level get attempts per win, the share of players who never pass it, and booster use.
        Hard levels are meant to exist: one is a problem when players leave there, not when they
        retry or pay. Near misses sell extra moves; distant misses lose players.
    idle:
      exploration_context: |
        Currencies grow exponentially, so use medians or logarithms. Look at the time between
        milestones, the time to the first prestige, and return gaps against the cap on offline
        earnings. Short sessions are normal. Impossible progress usually means a moved clock.
    casual:
      exploration_context: |
        The first session decides most of it. Look at each step of the first five minutes, and at
        adverts per session beside next-day return. Advert revenue is impressions times price, and
        the price follows country and season.

analysis_areas:
  base:
    - id: churn
      name: Churn
      description: When players leave, and who.
      priority: 1
      kinds: [retention]
      keywords: [churn, retention, retain, d1$, d3$, d7$, d14$, d30$, uninstall, lapsed, returned,
                 came back, inactive, cohort]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report where players leave. Day 1 speaks of the first
        session and the traffic bought, day 7 of the core loop, day 30 of depth and friends. Say whether
        retention means on that day or since. Give the last thing that leavers did as a share of all who
        did it, and report lapsing payers apart.

        {{QUERY_RESULTS}}
    - id: engagement
      name: Engagement
      description: How often and how long people play, and what interrupts them.
      priority: 2
      is_default: true
      keywords: [session, playtime, play time, minutes, duration, dau$, active, streak, crash, anr$,
                 load, event$, guild, match$, matches]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report on days played a week, sessions a day and session
        length, by player age. Separate more players from more play. Tie crashes and slow loads to
        version and device. For a live event, look at the week after it as well.

        {{QUERY_RESULTS}}
    - id: monetization
      name: Monetization
      description: Who pays, for what, and whether they pay again.
      priority: 3
      keywords: [revenue, purchas, payer, iap, arpu, arppu, arpdau, ltv, spend, spent, price, amount,
                 usd, offer, refund, convert, conversion]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, split revenue into the share who pay, purchases per payer
        and price. Report time to the first purchase and the share who make a second. Compare cohorts
        at equal age and countries at local prices. Keep real money apart from game currency, and say
        when a result rests on a few spenders.

        {{QUERY_RESULTS}}
  categories:
    match3:
      - id: levels
        name: Level difficulty
        description: Levels that stop players.
        priority: 4
        keywords: [level, attempt, win$, wins$, won$, passed, cleared, failed, fail rate, moves, quit]
        prompt: |
          From these {{TOTAL_QUERIES}} queries, name the levels that are out of line with their
          neighbours. For each give attempts per win, the share who leave there, and what it earns. Use
          first attempts without boosters to judge difficulty itself. Note runs of hard levels.

          {{QUERY_RESULTS}}
      - id: boosters
        name: Boosters and lives
        description: Whether help is earned, used and worth buying.
        priority: 5
        keywords: [booster, lives, extra moves, power up, powerup, continue]
        prompt: |
          From these {{TOTAL_QUERIES}} queries, compare boosters given, bought and used. Report hoarding,
          and what players do when out of lives. Boosters are used on hard levels, so compare win rates
          within a level.

          {{QUERY_RESULTS}}
    idle:
      - id: progression
        name: Progression
        description: Walls between milestones, and prestige.
        priority: 4
        keywords: [prestige, milestone, stage, upgrade, progress, ascen, stuck]
        prompt: |
          From these {{TOTAL_QUERIES}} queries, report where the median time to the next milestone jumps,
          and how many leave there. Report who reaches a first prestige, and whether the second run is
          clearly faster.

          {{QUERY_RESULTS}}
      - id: economy
        name: Economy
        description: Sources and sinks of currency.
        priority: 5
        keywords: [currency, gold, gems, coins, balance, offline, earned, sink]
        prompt: |
          From these {{TOTAL_QUERIES}} queries, compare what is earned and spent of each currency by stage.
          Rising balances mean nothing is worth buying; empty ones mean a wall. Report any source that
          suddenly pays far more, which may be an exploit.

          {{QUERY_RESULTS}}
    casual:
      - id: onboarding
        name: First session
        description: From install to the first real game.
        priority: 4
        kinds: [funnel]
        keywords: [tutorial, onboard, ftue, first session]
        prompt: |
          From these {{TOTAL_QUERIES}} queries, give the loss at each step from first open to the end of
          the tutorial, by device and source. Tell losses while loading or at a consent prompt from losses
          in play.

          {{QUERY_RESULTS}}
      - id: ads
        name: Adverts
        description: What adverts earn, and what they cost in players.
        priority: 5
        keywords: [ad$, ads$, advert, interstitial, rewarded, ecpm, impression, fill rate]
        prompt: |
          From these {{TOTAL_QUERIES}} queries, split advert revenue into viewers, impressions, fill and
          price, by format, network and country. Long sessions show more adverts, so advert counts rise with
          retention: compare advert settings, not advert counts.

          {{QUERY_RESULTS}}

profile_schema:
  base:
    type: object
    properties:
      core_loop: {type: string, title: Core loop, description: What a player does in a session.}
      stage: {type: string, title: Stage, enum: [soft launch, growth, mature]}
      platforms: {type: array, title: Platforms, items: {type: string}}
      earns_from: {type: string, title: Earns from, enum: [purchases, adverts, both, subscription]}
      churn_after_days: {type: integer, title: Days away that count as churn, minimum: 1}
      target_d1_percent: {type: number, title: Day-1 retention target (%), minimum: 0, maximum: 100}
      target_d7_percent: {type: number, title: Day-7 retention target (%), minimum: 0, maximum: 100}
      releases: {type: array, title: Releases and live events, description: With their dates., items: {type: string}}
  categories:
    match3:
      properties:
        level_count: {type: integer, title: Levels, minimum: 1}
        hard_levels: {type: string, title: Levels that are meant to be hard}
        boosters: {type: array, title: Boosters, items: {type: string}}
    idle:
      properties:
        currencies: {type: array, title: Currencies, items: {type: string}}
        offline_cap_hours: {type: number, title: Cap on offline earnings (hours), minimum: 0}
        first_prestige: {type: string, title: When the first prestige should come}
    casual:
      properties:
        ad_formats: {type: array, title: Advert formats, items: {type: string}}
        seconds_between_ads: {type: integer, title: Least seconds between adverts, minimum: 0}
