# The first hint that fits a name decides, so exceptions come first. A stem matches the start of a
# word, without case or accents; one that ends in $ matches the whole word.
# Languages: English, German, French, Spanish, Italian, Portuguese, Dutch, Nordic and Polish.
outcomes:
  # Names that hold a bad word and mean something good, and the reverse.
  - good: up
    words: [returning, return visit, return on, came back, on time, ontime, error free, not churn]
  - good: down
    words: [not converted, not delivered, not resolved, not renewed, lost sales, lost revenue,
            cost of sales, risk score, fraud score, time to, days to, hours to]

  # Customers and staff who leave.
  - good: down
    words: [churn, attrition, attrited, exited, lapsed, unsubscrib, opted out, opt out, uninstall,
            dropout, dropped out, resigned, deactivat,
            abwander, abgewander, kundigung, kuendigung, gekundigt, gekuendigt, abgemeldet,
            resili$, resilie$, resiliee, resilies, resiliation, desabonn, desinscri,
            desercion, dado de baja, disdett, evasao, opgezegd, opzegg, uitgeschreven,
            uppsag, opsig, opsagt, oppsig, oppsagt, rezygnac]
  # Orders that come undone.
  - good: down
    words: [return, refund, chargeback, disput, cancel, abandon, no show, noshow, bounce,
            retour, rucksend, ruecksend, ruckgabe, rueckgabe, erstatt, ruckerstatt, rueckerstatt,
            storn, abgebrochen, abbruch, rembours, annul, devol, devuelt, reembols, anulad,
            reso$, resi$, rimbors, abbandon, estorn, geannul, geretour, terugbeta,
            retur$, returer, returner, aterbetal, avbok, avbest, zwrot, zwroc, anulow]
  # Things that go wrong.
  - good: down
    words: [fail, error, crash, defect, fault, damaged, reject, declined, denied, timeout, outage,
            downtime, scrap$, scrapped, rework, stockout, out of stock, breach, escalat, reopen,
            complain, fraud, lost$, loss$, losses, readmi,
            fehler, fehlgeschlag, defekt, abgelehnt, ausfall, ausschuss, beschwerde,
            reklamation, reklamac, reklamiert, betrug, verlust, verloren,
            echec, echou, erreur, panne$, refus, rejet, reclam, plainte, perdu, perte,
            fallo, fallid, rechaz, queja, perdid, guast, fallit, rifiut, frode,
            falha, erro$, erros, recusad, mislukt, fout, afgewezen, klacht, storing$,
            misslyck, fejl, feil, klagom, blad$, bledy, awari, odrzuc]
  # Money that comes late or never.
  - good: down
    words: [overdue, unpaid, delinquen, defaulted, arrears, past due, written off, write off,
            uberfallig, ueberfaellig, unbezahlt, mahnung, impaye, impag, moros, insolut, inadimpl,
            onbetaald, achterstal, obetal, ubetal, zalegl]
  # Waiting.
  - good: down
    words: [late$, lateness, delay, wait, latency, lead time, resolution time, response time,
            delivery time, delivery days, shipping days, handle time, handling time,
            verspat, verspaet, verzug, verzog, wartezeit, lieferzeit, lieferdauer, bearbeitungszeit,
            retard, delai, attente, retras, demora, espera, ritard, attesa, atras,
            vertraging, vertraagd, levertijd, wachttijd, forsen, forsink, opozn]
  # Costs.
  - good: down
    words: [cost$, costs, expense, cogs, waste, shrinkage, penalt,
            kosten, aufwand, cout$, couts, coste, costo, costi$, custo$, custos, kostnad,
            omkostning, koszt]

  # Wins.
  - good: up
    words: [convert, conversion, won$, success, succeed, accepted, approved, admitted, completed,
            activated, activation, subscribed, signed up, upgraded, purchased, redeem, redemption,
            clicked, responded, resolved,
            konversion, konvertiert, gewonnen, erfolg, angenommen, genehmigt, eingelost,
            gagne, reussi, succes, accepte, approuv, souscri, ganad, exito, aceptad, aprobad,
            vinto, approvat, sucesso, aprovad, conversao, conversie, geslaagd, goedgekeurd,
            konverter, vunne, godkand, godkend, konwersj]
  # Customers who stay.
  - good: up
    words: [retain, retention, renew, repeat, repurchas, reorder,
            wiederkauf, verlangert, verlaengert, renouvel, retencion, renov, rinnov, retencao,
            recompra, verlengd, retentie, fornya, fornye, retencj]
  # What people think.
  - good: up
    words: [rating, stars, satisf, csat, nps, review score,
            bewertung, zufrieden, kundenzufrieden, sterne, etoile, valoracion, calificacion,
            estrella, valutazion, soddisf, avaliacao, beoordeling, tevreden, betyg, nojd,
            tilfreds, ocena]
  # Money that comes in.
  - good: up
    words: [revenue, sales, profit, margin, gmv, mrr, arr$, arpu, ltv, lifetime value, order value,
            order total, basket value, spend, spent,
            umsatz, gesamtumsatz, nettoumsatz, bruttoumsatz, erlos, erloes, gewinn, marge,
            deckungsbeitrag, chiffre d affaires, chiffre affaires, ventes, recette, benefice,
            ventas, facturacion, beneficio, margen, ricav, fatturato, vendite,
            receita, faturamento, vendas, lucro, margem, omzet, opbrengst, winst,
            omsattning, omsetning, omsætning, intakt, forsaljning, przychod, sprzedaz, zysk]
