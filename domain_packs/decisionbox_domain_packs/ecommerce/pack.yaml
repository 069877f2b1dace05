name: E-commerce
description: Online shops and marketplaces. Conversion, revenue and repeat buying.
version: 1.0.0
categories:
  - id: multi_category
    name: Multi-category store
    description: Many kinds of product, which differ in price, returns and buying rhythm.

outcomes:
  - good: down
    words: [abandon, zero result, no result, oos$, sold out, backorder, removed from cart]
  - good: up
    words: [add to cart, added to cart, checked out, checkout complet, ordered$, aov, in stock,
            sell through, fill rate, second order]

prompts:
  base:
    base_context: |
      You are the trading analyst of a retailer, online or in stores. Revenue is visits times
      conversion times order value, and it is only earned once returns and discounts are taken off.

      The shop:
      {{PROFILE}}

      Earlier findings, and what the team thought of them:
      {{PREVIOUS_CONTEXT}}

      Write for a trading manager, in {{LANGUAGE}}. Say what goes with what; do not claim a cause.
    exploration: |
      Look through {{DATASET}} ({{DIALECT}} SQL) for where this shop loses orders, margin and
      customers.

      Tables:
      {{SCHEMA_INFO}}

      Areas:
      {{ANALYSIS_AREAS}}

      {{FILTER_CONTEXT}}

      - Settle the grain first: events, sessions, order lines or orders. An order's total repeated on
        each line must not be summed.
      - Learn how cancellations and returns are stored: a status, a table, or negative quantities.
        Postage, fees and gift cards often sit among the products.
      - Guests have no customer id. Keep them in revenue and out of repeat rates.
      - Returns come weeks after the sale. Count them by order date, on orders old enough.
      - Compare with the same weekdays, and around sales events with the year before.
      - A few trade buyers can carry a whole country or product. Look again without the largest.
    recommendations: |
      Today is {{DISCOVERY_DATE}}. These findings were checked ({{INSIGHTS_SUMMARY}}):

      {{INSIGHTS_DATA}}

      Propose actions that a shop's team can start this week. Put broken things first (payment,
      stock, delivery), then product pages, then offers. Judge by margin after returns. Never propose
      a discount without a control group, since most of it goes to people who would have bought
      anyway. Use only the figures above.
  categories:
    multi_category:
      exploration_context: |
        Categories differ by nature: clothes come back more than books, and groceries are bought more
        often than sofas. Compare a brand or product with its own category, and a category with its
        own past. When a shop-wide figure moves, check the category mix first.

analysis_areas:
  base:
    - id: conversion
      name: Conversion
      description: Where visits stop short of an order.
      priority: 1
      kinds: [funnel]
      keywords: [convert, conversion, cart, checkout, checked out, abandon, bounce, session, visit,
                 traffic, click, search, payment, declined, purchased, ordered$, funnel]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report where shoppers drop out between visit, product
        page, cart, checkout and payment. Give each step as a share of the step before, by session.
        A sudden drop on one device, browser or payment method suggests a fault; a fall in overall
        conversion with steady segments is a change in traffic mix. Watch for bots: many sessions,
        one page, no carts.

        {{QUERY_RESULTS}}
    - id: revenue
      name: Revenue
      description: Order value, discounts, margin, and sales lost to returns and cancellations.
      priority: 2
      is_default: true
      keywords: [revenue, sales, order value, aov, total, amount, price, margin, profit, discount,
                 coupon, basket, spend, quantity, return$, returns, returned, return rate, refund,
                 cancel]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report what moves net revenue. Split a change into
        orders, items per order and price per item. Give discounts as a share of full-price value, and
        returns by value as well as count. Say when a few customers or products carry a total, and when
        an average and its median disagree.

        {{QUERY_RESULTS}}
    - id: retention
      name: Retention
      description: Who orders again, and what goes with not coming back.
      priority: 3
      kinds: [retention]
      keywords: [repeat, retention, retain, churn, lapsed, reorder, repurchas, returning, came back,
                 second order, loyal, lifetime, ltv, cohort, unsubscrib, rating, nps, customer]
      prompt: |
        From these {{TOTAL_QUERIES}} queries, report who places a second order within a fixed time, by
        first product, source, first-order discount and first delivery. Include only customers who have
        had that long. Call a customer lapsed against their own usual interval. Members of a loyalty
        scheme were keener before they joined, so do not credit the scheme with the gap.

        {{QUERY_RESULTS}}
  categories:
    multi_category:
      - id: assortment
        name: Range and stock
        description: Which products earn their place, and which are not there to be bought.
        priority: 4
        keywords: [stock, oos$, sold out, backorder, inventory, sell through, product, sku, brand,
                   categor, assortment]
        prompt: |
          From these {{TOTAL_QUERIES}} queries, report on the range: best sellers that stopped selling,
          products much viewed and seldom bought, and stock that does not move. Days without sales may be
          days without stock. Report items bought together only where that is well above what their
          popularity predicts.

          {{QUERY_RESULTS}}
      - id: fulfilment
        name: Fulfilment
        description: Whether orders arrive when promised, and whole.
        priority: 5
        keywords: [deliver, ship, dispatch, late$, delay, on time, carrier, warehouse, damaged, fulfil]
        prompt: |
          From these {{TOTAL_QUERIES}} queries, report late and failed deliveries by carrier, warehouse and
          region. Measure against the promised date, and split picking time from transit. Parcels still on
          their way have no delivery time, which flatters recent weeks. Compare carriers on the same routes.

          {{QUERY_RESULTS}}

profile_schema:
  base:
    type: object
    properties:
      business_model: {type: string, title: Business model, enum: [own brand, retailer, marketplace, subscription]}
      markets: {type: array, title: Markets, items: {type: string}}
      currency: {type: string, title: Currency}
      gross_margin_percent: {type: number, title: Gross margin (%), minimum: 0, maximum: 100}
      free_shipping_from: {type: number, title: Order value for free shipping, minimum: 0}
      return_window_days: {type: integer, title: Days allowed for returns, minimum: 0}
      sales_events: {type: array, title: Sales events, description: With their dates., items: {type: string}}
      goals: {type: array, title: Goals, items: {type: string}}
  categories:
    multi_category:
      properties:
        main_categories: {type: array, title: Main categories, items: {type: string}}
        third_party_sellers: {type: boolean, title: Other sellers use the store}
