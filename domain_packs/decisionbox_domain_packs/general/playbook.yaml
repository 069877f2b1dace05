# The first play that fits a finding is used, so the particular ones come first.
playbook:
  - id: duplicates
    kinds: [quality]
    faults: [duplicate]
    title: Remove the duplicates in {{TABLE}}
    why: Every count and total over this table is too high until they go.
    actions:
      - List the repeated rows with their load times, to tell a replayed load from a double entry.
      - Make the load merge on the table's key, and add a uniqueness test to it.
      - Recompute the reports that covered the affected dates.
  - id: other-unit
    faults: [class]
    title: Keep {{SEGMENT}} out of totals of {{MEASURE}}
    why: They seem to be counted in another unit, and swamp every total and average that includes them.
    actions:
      - Ask whoever owns the source system which unit these rows are in.
      - Add a column for the unit, or convert them on loading.
      - Recompute the reports that add up or average {{MEASURE}}.
  - id: partial-lookup
    faults: [orphan]
    title: Account for the {{TABLE}} that have {{MEASURE}}
    why: An inner join drops these rows without a word, so a breakdown by that table describes only the others.
    actions:
      - Find out whether the table is meant to be partial, or its load is late or filtered.
      - Join with LEFT JOIN, and show the rest as "unknown".
      - Compare the rows with and without a match before taking one for the whole.
  - id: data-fault
    kinds: [quality]
    title: "Check the data in {{TABLE}}: {{MEASURE}}"
    why: Figures that use these rows may mislead, and nobody is warned.
    actions:
      - Run the finding's SQL, and show twenty of the rows to whoever owns the source system.
      - If they are wrong, mend them at the source and load them again. If they are meant, record the rule and leave them out of reports that they distort.
      - Add a test to the load, so that the next case is caught on the day.

  - id: concentrated-trouble
    kinds: [concentration]
    measure: [return$, returns, returned, refund, complain, fail, error, defect, cost$, costs,
              expense, discount, incident, ticket]
    title: Start with the few that account for most of {{MEASURE}}
    why: A short list covers most of the total, so it can be worked through one by one.
    actions:
      - List the top twenty, each with its own volume, to tell the large from the troubled.
      - Give each of those with a high rate an owner, and one fix with a date.
      - Review the list monthly, and watch for names that stay on it.
  - id: concentration
    once: true
    kinds: [concentration]
    title: Look after the few that bring most of {{MEASURE}}
    why: Losing a handful of them would show in the total, and averages hide them.
    actions:
      - List the top group by name, and make someone responsible for the largest.
      - Set an alert for any of them that falls silent for twice its usual interval.
      - Work out what losing the largest three would cost, and report this group apart from the rest.

  - id: bad-episode
    kinds: [spike]
    tones: [bad]
    title: Review the episode of {{DATE}} in {{MEASURE}}
    why: It has passed, but whatever lay behind it can happen again.
    actions:
      - Match the dates against releases, outages, supplier trouble and holidays for {{SEGMENT}}.
      - List the {{TABLE}} affected, and put right those that still can be.
      - Set an alert on {{MEASURE}} that would have fired on the first day.
  - id: episode
    kinds: [spike]
    title: Explain the episode of {{DATE}} in {{MEASURE}}
    why: If it was the calendar, plan for it. If it was something you did, it may be repeatable.
    actions:
      - Compare the dates with campaigns, holidays and the same days of other years, for {{SEGMENT}}.
      - Look at the weeks after it, to see whether activity was only moved in time.
      - Mark the dates in forecasts, so that they do not set the baseline.

  - id: revenue-fell
    kinds: [change, trend]
    tones: [bad]
    measure: &money [revenue, sales, profit, margin, spend, spent, gmv, mrr, order value, basket,
                     umsatz, gesamtumsatz, gewinn, ventes, chiffre, ventas, ricav, fatturato,
                     receita, vendas, omzet]
    adds_up: true
    title: Trace the fall in {{MEASURE}} for {{SEGMENT}}
    why: Fewer buyers, smaller orders and lower prices each call for a different answer.
    actions:
      - Split the change since {{DATE}} into buyers, orders per buyer and value per order.
      - Compare like for like, leaving out stores, products and accounts that opened or closed.
      - Check prices, stock and campaigns that ended around that date, and the same weeks a year ago.
      - Contact the ten accounts or sites that fell most.
  - id: worsened
    kinds: [change]
    tones: [bad]
    title: Find what changed around {{DATE}} for {{SEGMENT}}
    why: A step in {{MEASURE}} usually lines up with one event, which is easiest to find while people remember it.
    actions:
      - List the releases, price, supplier, staff and policy changes of the week up to {{DATE}}.
      - Check that the way {{MEASURE}} is recorded did not change then.
      - Read twenty {{TABLE}} from each side of the date, and note what differs.
      - Undo or mend the likeliest change for part of the group, and compare it with the remainder.
  - id: drifting
    kinds: [trend]
    tones: [bad]
    title: Stop the drift in {{MEASURE}} for {{SEGMENT}}
    why: A slow slide trips no alarm. It often goes with load that outgrows capacity, or a changing mix.
    actions:
      - Chart it beside volume and staffing, and split it by new and established {{TABLE}}.
      - Hold the mix fixed at that of {{DATE}}, and see how much of the drift is left.
      - Agree a level at which someone must act, and name that person.
  - id: improved
    kinds: [change, trend]
    tones: [good]
    title: Hold on to the gain in {{MEASURE}} for {{SEGMENT}}
    why: A gain that nobody can explain is easily lost.
    actions:
      - Check that the way it is recorded did not change around {{DATE}}, and that it is not the season.
      - Ask the team what they did differently then, and write it down.
      - Try the same in one other place, with a comparable place left as it is.
  - id: shifted
    kinds: [change, trend]
    title: Explain the shift in {{MEASURE}} for {{SEGMENT}}
    why: Plans that rest on the earlier level are out of date.
    actions:
      - Ask the owner of {{TABLE}} what changed around {{DATE}}, in the business or in the recording.
      - Update the forecasts, stock and staffing that assume the earlier level.
      - If it matters which way it moves, name it as an outcome of the project, so that it is ranked and sized.

  - id: funnel
    kinds: [funnel]
    tones: [bad, neutral]
    events: completions
    title: Mend the step that loses {{SEGMENT}}
    why: These people had already shown intent, so they are the cheapest to win.
    actions:
      - Go through the step as they would, and confirm that its event is recorded.
      - Read the errors and support contacts from that step.
      - Remove one obstacle for a random half, and compare completions at the end of the funnel.
  - id: not-coming-back
    kinds: [retention]
    tones: [bad, neutral]
    events: customers who come back
    title: Bring back more {{SEGMENT}}
    why: What is spent to win a customer is lost if there is no second visit.
    actions:
      - Compare their first experience with that of those who came back, by source, offer and product.
      - Send a reminder just before the usual time of a second visit, and hold back a random tenth.
      - Judge each source of customers by those who return, and move budget to match.
  - id: churn
    tones: [bad]
    measure: [churn, attrition, exited, lapsed, unsubscrib, retain, retention, renew, abwander,
              kundigung, kuendigung, gekundigt, gekuendigt, resili, disdett, opgezegd]
    title: Keep more {{SEGMENT}}
    why: They leave more often than the rest, and those who are still here can be reached.
    actions:
      - Read the stated reasons of the last fifty who left, and talk to ten of them.
      - List those in the group who are still active, by value and by next renewal date.
      - Try one answer to the commonest reason on a random half of that list.
      - Compare the halves after a full cycle, net of what the offer cost.
  - id: returns
    tones: [bad]
    measure: [return, refund, retour, rucksend, ruecksend, erstatt, rembours, devol, devuelt,
              reembols, reso$, rimbors, zwrot]
    events: returns
    adds_up: true
    title: Cut returns of {{SEGMENT}}
    why: Each one costs the sale, the handling and often the customer.
    actions:
      - Rank the group's products and suppliers by returns, and read the reasons for the top ten.
      - Sort the reasons into faulty, not as described, and late or damaged. Each has its own owner.
      - Mend the commonest for half of those products first, and compare once the return period is over.
  - id: cancellations
    tones: [bad]
    measure: [cancel, no show, noshow, abandon, storn, annul, anulad, geannul]
    events: cancellations
    title: Cut cancellations for {{SEGMENT}}
    why: The demand was there, and was lost after the customer had said yes.
    actions:
      - Split them by who cancelled, and by how long after ordering.
      - For early ones check payment and stock. For late ones check waiting times and promised dates.
      - Try a confirmation or reminder on a random half, and compare.
  - id: unpaid
    tones: [bad]
    measure: [overdue, unpaid, delinquen, defaulted, arrears, chargeback, fraud, disput, betrug,
              impaye, impag, unbezahlt]
    adds_up: true
    title: Limit the losses for {{SEGMENT}}
    why: The risk is uneven, so one rule for everyone is too loose here and too strict elsewhere.
    actions:
      - Review the twenty largest cases for a shared account, address, product or approver.
      - Try an earlier reminder or one more check, and count the good customers that it turns away.
      - Before changing terms for a group of people, have the rule reviewed for fairness.
  - id: failures
    tones: [bad]
    measure: [fail, error, crash, defect, fault, declined, timeout, damaged, scrap, fehler, defekt,
              echec, erreur, fallo, fallid, falha, mislukt]
    events: failures
    title: Bring down failures for {{SEGMENT}}
    why: Failures that gather in one place usually share a few faults.
    actions:
      - Group them by error code or reason, and reproduce the commonest.
      - Compare the group's version, supplier and settings with those of the rest.
      - Route around the fault where you can until it is mended, and set an alert on {{MEASURE}}.
  - id: slow
    tones: [bad]
    measure: [late$, delay, wait, latency, time$, days, hours, duration, verspat, lieferzeit,
              retard, delai, retras, ritard, atras, levertijd]
    events: late cases
    title: Shorten the wait for {{SEGMENT}}
    why: Most of a long wait is usually spent in one queue or hand-over.
    actions:
      - Follow the twenty slowest cases step by step, and note where they stood still.
      - Compare cases of the same type and priority, in case this group gets the harder ones.
      - Move work or capacity at that step for four weeks, and tell customers an honest date meanwhile.
  - id: ratings
    tones: [bad]
    measure: [rating, stars, satisf, csat, nps, complain, bewertung, zufrieden, beschwerde,
              valoracion, valutazion, avaliacao, beoordeling]
    title: Learn what lies behind {{MEASURE}} for {{SEGMENT}}
    why: A score says that something is wrong. The comments say what.
    actions:
      - Read the fifty latest poor reviews or complaints from the group, and tally their themes.
      - Check that the group answers as often as the rest, since few answers skew a score.
      - Mend the top theme, and tell those who raised it.
  - id: conversion
    tones: [bad]
    measure: [convert, conversion, won$, subscribed, redeem, redemption, clicked, responded,
              activat, signed up, purchased, konver]
    events: conversions
    title: Convert more {{SEGMENT}}, or spend less on them
    why: The same effort yields less here than elsewhere.
    actions:
      - Find the step at which the group falls behind the rest.
      - Work out the cost per success here and elsewhere.
      - Test another offer or approach on a random half. If it does no better, move the effort.
  - id: costs
    tones: [bad]
    measure: [cost$, costs, expense, waste, shrinkage, kosten, cout$, coste, costo, custo$]
    title: Review {{MEASURE}} for {{SEGMENT}}
    why: The gap may be a dearer kind of work, or the same work at a worse price.
    actions:
      - Compare the same items and quantities inside and outside the group.
      - Check the twenty largest entries against their contracts and approvals.
      - Renegotiate or reprice where like costs more than like.
  - id: response
    kinds: [segment]
    measure: [redemption, redeem, respons, click, einlosung]
    title: Learn why the response differs for {{SEGMENT}}
    why: The offer may differ, or only who was chosen to get it.
    actions:
      - Compare the offers' value, length and channel, and how their lists were drawn.
      - Send both kinds to random halves of one list.
      - Judge them by margin per person after the offer's cost, and not by the response alone.
    events: responses
  - id: discounts
    once: true
    measure: [discount, disc$, markdown, coupon, rabatt, remise, descuento, sconto, korting]
    title: Check what discounts buy
    why: A discount pays only if it brings sales that would not have happened anyway.
    actions:
      - Compare margin in weeks with and without the discount, counting the weeks just after it.
      - Find out who funds it, and whether offers are being combined.
      - Change its depth in a few stores or for a random group, and compare total margin.
  - id: spends-more
    tones: [good]
    measure: *money
    controllable: false
    title: Make the most of {{SEGMENT}}
    why: They bring more than the rest, so they are worth more to win and to keep.
    actions:
      - Check that the lead holds in margin, after discounts and the cost of serving them.
      - Make sure that what they buy most stays available and easy to find.
      - Aim one campaign at this group, with a random part held back to measure it.
  - id: spends-less
    tones: [bad]
    measure: *money
    controllable: false
    title: Check the offer for {{SEGMENT}}
    why: Lower takings may simply be their nature, so the gap is no target in itself.
    actions:
      - Split the gap into how often, how much and at what price.
      - Check that the group still covers the cost of winning and serving it.
      - Test one change of range, bundle or price against a control group.

  - id: behind
    tones: [bad]
    title: Close the gap in {{MEASURE}} for {{SEGMENT}}
    why: The rest show that a better level is possible.
    actions:
      - Read twenty {{TABLE}} from the group beside twenty others, with someone who knows the work.
      - List what is done differently for the group, and pick the likeliest difference.
      - Change it for a random half, and compare {{MEASURE}} after a full cycle.
  - id: ahead
    tones: [good]
    title: Learn from {{SEGMENT}}
    why: The group does better on {{MEASURE}}, and part of the reason may carry over.
    actions:
      - Check whether its members were picked, or picked themselves, for being likely to do well.
      - List what is done differently for them.
      - Try one of those things on a random part of the rest, and compare.
  - id: differs
    controllable: false
    title: Decide whether {{MEASURE}} should differ for {{SEGMENT}}
    why: One plan or target for everyone fits this group badly.
    actions:
      - Ask the owner of {{TABLE}} whether the gap is intended.
      - If it is, plan and report the group apart. If not, read twenty of its rows for what they share.
      - If it matters which way it moves, name it as an outcome of the project, so that it is ranked and sized.
  - id: period-review
    analyses: [review]
    title: Review what moved {{MEASURE}} from {{DATE}}
    why: A total moves through the number of buyers, how often they buy and how much, and each has its own remedy.
    actions:
      - Take the largest part of the move first, and leave the others until it is understood.
      - Set aside what openings, closures and the calendar account for, and judge the rest.
      - Give that part an owner and one figure to report at the next review.
  - id: head-start
    analyses: [exposure]
    title: Hold out a random group from the next campaign
    why: Those who are picked for a campaign differ from the others before it starts, so a plain comparison flatters it.
    actions:
      - Keep a random tenth of the next target list out of the campaign.
      - Compare margin per person, after the campaign's cost, during it and for four weeks after.
      - Until then, budget on the comparison with each person's own past, and not on the plain one.
  - id: promoted-periods
    analyses: [panel]
    title: Check which promotions pay for themselves
    why: More sales in a promoted week may be taken from the weeks after it, or from the item's neighbours.
    actions:
      - Count margin after the discount and the fee, for the whole category and the two weeks that follow.
      - Rank the items by that, and stop promoting the last ones.
      - Promote in half of the outlets next time, chosen at random, and compare.
  - id: watchlist
    analyses: [watchlist]
    title: "Follow up the list: {{FINDING}}"
    why: They have broken with their own habits, and the sooner that is followed up, the more can be recovered.
    actions:
      - Strike off those with a known reason, such as a closure, a season or a changed id.
      - Share out the rest by what they used to bring, and find out what changed for each.
      - Leave a random few alone, to learn how many recover by themselves.
  - id: bought-together
    analyses: [together]
    once: true
    title: "Try offering these together: {{FINDING}}"
    why: A pair that is already common is easy to suggest, and a discount on both mostly pays for what would have happened.
    actions:
      - Suggest or place one beside the other, with no discount, for a random half of customers or outlets.
      - Avoid promoting both in the same week, and reorder them together.
      - Judge it by margin per order, and not by the pair's own sales.
  - id: experiment
    analyses: [experiment]
    title: Decide on the test of {{SEGMENT}}
    why: If the arms were drawn at random, this gap is the effect of the change.
    actions:
      - Confirm that assignment was random, and that the arms have the planned sizes.
      - Check the measures that it could harm, and whether the gap held after the first week.
      - Roll out the better arm, and keep a small share on the other to see that it lasts.
