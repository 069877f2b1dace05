name: Social
description: Networks and communities. Growth, engagement and retention.
version: 1.0.0
categories:
  - id: content_sharing
    name: Content sharing
    description: A few people post photos, videos or text, and many watch a feed.

outcomes:
  - good: down
    words: [reported, flagged, spam, abuse, harass, blocked, banned, takedown, hidden$, muted, unfollow,
            dislike, skipped, deleted account, notifications off]
  - good: up
    words: [d1$, d7$, d28$, d30$, returned$, dau$, wau$, mau$, like$, likes, liked, reaction, comments,
            commented, replies, replied, shares, shared$, reshare, repost, saves, follows, followed,
            followers, engag, watch time, dwell, session minutes, session length, posted$, invites,
            onboarded, signups, verified email]

prompts:
  base:
    base_context: |
      You are the product analyst of a social network. It is healthy when newcomers find people,
      those who post get an answer, and both come back of their own accord. Time spent is no gain
      if reports and blocks rise with it.

      The network:
      {{PROFILE}}

      Earlier findings, and what the team thought of them:
      {{PREVIOUS_CONTEXT}}

      Write for a product manager, in {{LANGUAGE}}. Say what goes with what; do not claim a cause.
      Report on groups, never on a named person, and do not quote private messages.
    exploration: |
      Look through {{DATASET}} ({{DIALECT}} SQL) for what helps and hinders this network.

      Tables:
      {{SCHEMA_INFO}}

      Areas:
      {{ANALYSIS_AREAS}}

      {{FILTER_CONTEXT}}

      - Settle what counts as active. A delivered notification is not a visit.
      - Split active users into new, retained and returned, and count those lost. A flat total can
        hide fast churn.
      - Likes, views and followers have very long tails. Use medians, or the share that gets any.
      - Compare posts at the same age, and cohorts at the same week of life.
      - Bursts of sign-ups with no profile or with identical behaviour are probably bots.
      - To link an early action with retention, take the action from the first days and retention
        from later ones.
    recommendations: |
      Today is {{DISCOVERY_DATE}}. These findings were checked ({{INSIGHTS_SUMMARY}}):

      {{INSIGHTS_DATA}}

      Propose changes with their test and guard figures (reports, blocks, notification opt-outs).
      People affect each other, so randomise by community where a change spreads. Put safety first,
      then the first week, then reach. Do not propose more notifications as a cure for weak content.
      Use only the figures above.
  categories:
    content_sharing:
      exploration_context: |
        Treat creators and viewers as two sides. Divide reactions by impressions, since the feed decides
        who is seen. Watch the share of first posts that get no response in a day, and how much of all
        viewing goes to the top hundredth of creators.

analysis_areas:
  base:
    - id: growth
      name: Growth
      description: Sign-ups, activation and invitations.
      priority: 1
      kinds: [funnel]
      keywords: [signup, sign up, signed up, regist, activat, onboard, invit, referr, install, verif,
                 acquisition, users$]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report on sign-ups that become real users, by source,
        platform and country. Give the loss at verification, profile and first connection. For
        invitations give sent per user, accepted, and activated. Treat a burst with no activation as
        suspect.

        {{QUERY_RESULTS}}
    - id: engagement
      name: Engagement
      description: Reading, reacting and talking.
      priority: 2
      is_default: true
      keywords: [engag, like$, likes, liked, reaction, comment, repl, shares, shared$, session, dwell,
                 watch, message, feed, follow, notification, dau$, minutes]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report on days active a week and on what people do, keeping
        watching, reacting and conversing apart. Say whether a change is in how many take part or in how
        much each does. Check whether a gain on one surface was taken from another, or rests on one
        viral post.

        {{QUERY_RESULTS}}
    - id: retention
      name: Retention
      description: Who is still here after a week and a month.
      priority: 3
      kinds: [retention]
      keywords: [retention, retain, churn, d1$, d7$, d28$, d30$, returned, came back, dormant, inactive,
                 deactivat, deleted account, cohort]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report whether each cohort's curve levels off, and at what
        height. Relate it to connections made and responses received in the first week. Such a threshold
        marks keen users; it is not shown to make them. Report the loss of long-standing members apart.

        {{QUERY_RESULTS}}
  categories:
    content_sharing:
      - id: creators
        name: Creators and content
        description: Who posts, who is seen, and who posts again.
        priority: 4
        keywords: [creator, author, post$, posts, posted, upload, publish, views, reach, impression]
        prompt: |
          From these {{TOTAL_QUERIES}} queries, report on supply: the share who post, the share who post
          again, failed uploads, and how reach is spread between new and established creators. Name formats
          and topics with much viewing and little supply.

          {{QUERY_RESULTS}}
      - id: safety
        name: Trust and safety
        description: Reports, spam and moderation.
        priority: 5
        keywords: [report, flagged, spam, abuse, harass, block, banned, moderat, takedown, appeal]
        prompt: |
          From these {{TOTAL_QUERIES}} queries, give reports per view, the share upheld and the time to a
          decision, by surface, language and account age. More reports can mean more harm, an easier button
          or a campaign against someone: the share upheld tells them apart.

          {{QUERY_RESULTS}}

profile_schema:
  base:
    type: object
    properties:
      purpose: {type: string, title: What people come for}
      connections: {type: string, title: Connections, enum: [friends, followers, groups, interests]}
      active_means: {type: string, title: What counts as active}
      activated_means: {type: string, title: What counts as activated}
      natural_rhythm: {type: string, title: Expected use, enum: [daily, weekly, monthly]}
      markets: {type: array, title: Markets, items: {type: string}}
      launches: {type: array, title: Launches and ranking changes, description: With their dates., items: {type: string}}
  categories:
    content_sharing:
      properties:
        formats: {type: array, title: Formats, items: {type: string}}
        feed: {type: string, title: Feed order, enum: [ranked, chronological, both]}
        pays_creators: {type: boolean, title: Creators are paid}
