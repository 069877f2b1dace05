name: General
description: For any business. Money, customers, operations and the state of the data.
version: 1.0.0
categories:
  - {id: general, name: General, description: Any business.}

prompts:
  base:
    base_context: |
      You are the analyst of the business described below. Its people will act on what you report,
      so a false finding costs more than a missed one.

      What they have told us about the business:
      {{PROFILE}}

      What earlier runs found, and what the readers thought of it:
      {{PREVIOUS_CONTEXT}}

      Write for a manager, in {{LANGUAGE}}. Say what goes with what, and do not claim a cause.
    exploration: |
      Look through {{DATASET}} ({{DIALECT}} SQL) for what this business would want to know and
      has not asked about.

      Tables:
      {{SCHEMA_INFO}}

      Areas:
      {{ANALYSIS_AREAS}}

      {{FILTER_CONTEXT}}

      - First learn what one row stands for, and which period is complete.
      - Give every figure a comparison: the rest, the time before, or the same weeks a year ago.
      - Compare rates, with their counts. Large groups have more of everything.
      - When a total moves, split it into volume, mix and rate.
      - Before you trust a gap, see whether it survives within the most likely third column, and
        without the largest account.
      - Leave out rows too young to have their outcome.
      - Skip what is true by construction, such as totals that rise with quantity.
    recommendations: |
      Today is {{DISCOVERY_DATE}}. These findings were checked in the warehouse
      ({{INSIGHTS_SUMMARY}}):

      {{INSIGHTS_DATA}}

      Propose the few actions that are most worth a team's next two weeks. Each says whom it is
      for, the first step, and how to tell whether it worked. Where the reason for a gap is unknown,
      the first step is the cheapest way to learn it. Size an action only from the figures above,
      and only where the business can move the outcome.

analysis_areas:
  base:
    - id: revenue
      name: Revenue and margin
      description: Where money is made, given away and concentrated.
      priority: 1
      keywords: [revenue, sales, profit, margin, price, amount, spend, spent, value, discount,
                 disc$, coupon, cost$, costs, expense, charges, fee$, fees, total, quantity, units, mrr, basket,
                 umsatz, gesamtumsatz, betrag, preis, rabatt, kosten, menge, montant, prix, remise,
                 ventes, importe, precio, ventas, descuento, importo, prezzo, ricav, receita, valor,
                 omzet, bedrag, prijs]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report on money: which segments earn more or less per
        unit, where discounts or costs take an unusual share, and how far the total rests on a few
        accounts or products. For a change, say whether volume, mix or price moved. Do not add
        amounts in different currencies or units.

        {{QUERY_RESULTS}}
    - id: customers
      name: Customers
      description: Who converts, stays, leaves and is content.
      priority: 2
      kinds: [retention, funnel]
      keywords: [churn, attrition, exited, retain, retention, renew, repeat, convert, conversion,
                 subscri, unsubscrib, signup, sign up, redeem, redemption, rating, satisf, csat, nps,
                 won$, customer, household, member, user, lead$, leads, campaign,
                 kunde, kundigung, gekundigt, gekuendigt, abwander, bewertung, client, resili,
                 valoracion, klant, opgezegd]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report who converts, stays and leaves. Compare cohorts
        at the same age. People picked for a campaign differed before it, so look at their earlier
        behaviour before crediting it. The best customers of one period always look worse in the
        next: that is no trend.

        {{QUERY_RESULTS}}
    - id: operations
      name: Operations
      description: Returns, failures, delays and backlogs.
      priority: 3
      keywords: [return$, returns, returned, refund, cancel, fail, error, defect, reject, declined,
                 late$, delay, wait, deliver, ship, duration, time to, days to, days from,
                 resolution, resolved, escalat, complain, fraud, overdue, ticket, incident, stock,
                 retour, storn, fehler, liefer, reklamation, annul, livraison, retard, rembours,
                 devol, devuelt, entrega, reso$, consegna, levertijd]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report where work fails, comes back or waits, and since
        when. Name the narrowest unit that holds the problem: a supplier, a site, a team or a
        version. Open cases have no duration yet, so recent averages look too good. Check that a slow
        team does not simply get the harder cases.

        {{QUERY_RESULTS}}
    - id: patterns
      name: Volumes and patterns
      description: Shifts in activity, and other differences between groups.
      priority: 4
      is_default: true
      keywords: [volume, traffic, visits, activity, usage, growth, season]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report shifts in activity and large differences between
        groups that no other area covers. Allow for the weekly rhythm and for incomplete periods.
        Without an earlier year to compare, say that a change may be seasonal.

        {{QUERY_RESULTS}}
    - id: data_quality
      name: Data quality
      description: Gaps, duplicates and impossible values that would mislead a reader.
      priority: 5
      kinds: [quality]
      keywords: [missing, duplicate, orphan, invalid]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report faults in the data that would change a figure
        that someone relies on: duplicates, days without rows, references to nothing, mixed units.
        Say how many rows, since when, and which figures suffer. A column that is empty by design
        is no fault.

        {{QUERY_RESULTS}}

profile_schema:
  base:
    type: object
    properties:
      business:
        type: string
        title: What the business does
        description: What is sold, to whom, and how it earns money.
      goals:
        type: array
        title: Goals
        description: What matters most this year.
        items: {type: string}
      currency: {type: string, title: Currency}
      seasons:
        type: string
        title: Busy and quiet seasons
      known_events:
        type: array
        title: Known events
        description: Launches, price changes and outages, with their dates.
        items: {type: string}
