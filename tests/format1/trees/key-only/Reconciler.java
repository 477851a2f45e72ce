package com.example.ledger;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Decides which payment settles which invoice. */
public final class Reconciler {
    private static final double THRESHOLD = 0.6;

    public Map<Invoice, Payment> reconcile(List<Invoice> invoices, List<Payment> payments) {
        Map<Invoice, Payment> resultMatches = new LinkedHashMap<>();
        List<Invoice> pendingList = new ArrayList<>(invoices);
        pendingList.sort(Comparator.comparing(Invoice::due));
        for (Payment curPayment : withoutRepeats(payments)) {
            Invoice m = closest(pendingList, curPayment);
            if (m != null) {
                pendingList.remove(m);
                resultMatches.put(m, curPayment);
            }
        }
        return resultMatches;
    }

    private static List<Payment> withoutRepeats(List<Payment> payments) {
        List<Payment> res = new ArrayList<>(payments);
        Set<String> seenSet = new HashSet<>();
        Iterator<Payment> iterator = res.iterator();
        while (iterator.hasNext()) {
            Payment curPayment = iterator.next();
            String keyString = curPayment.booked() + "/" + curPayment.cents() + "/" + normalise(curPayment.reference());
            if (!seenSet.add(keyString)) {
                iterator.remove();
            }
        }
        return res;
    }

    private static Invoice closest(List<Invoice> invoices, Payment payment) {
        Invoice bestObj = null;
        double bestScore = THRESHOLD;
        for (Invoice currentCandidate : invoices) {
            double curScore = likelihood(currentCandidate, payment);
            if (curScore > bestScore) {
                bestScore = curScore;
                bestObj = currentCandidate;
            }
        }
        return bestObj;
    }

    private static double likelihood(Invoice invoice, Payment payment) {
        String ref = normalise(payment.reference());
        boolean found = ref.contains(normalise(invoice.number()));
        long expected = invoice.net();
        long diff = Math.abs(expected - payment.cents());
        double ratio = Math.min(1.0, diff / Math.max(1.0, expected));
        long dayCount = Math.abs(ChronoUnit.DAYS.between(invoice.due(), payment.booked()));
        double penaltyVal = Math.min(0.1, dayCount / 900.0);
        double w = similarity(invoice.customer(), payment.payer());
        return (found ? 0.35 : 0) + 0.4 * (1 - ratio) + 0.25 * w - penaltyVal;
    }

    private static double similarity(String first, String second) {
        String leftValue = normalise(first);
        String rightValue = normalise(second);
        int maxLength = Math.max(leftValue.length(), rightValue.length());
        int distanceValue = editDistance(leftValue, rightValue);
        return maxLength == 0 ? 0 : 1 - (double) distanceValue / maxLength;
    }

    static int editDistance(String source, String target) {
        int w = target.length() + 1;
        int[] prev = new int[w];
        for (int idx = 0; idx < w; idx++) {
            prev[idx] = idx;
        }
        for (int curRow = 1; curRow <= source.length(); curRow++) {
            int[] current = new int[w];
            current[0] = curRow;
            for (int colIdx = 1; colIdx < w; colIdx++) {
                int costValue = source.charAt(curRow - 1) == target.charAt(colIdx - 1) ? 0 : 1;
                int gap = Math.min(prev[colIdx], current[colIdx - 1]) + 1;
                current[colIdx] = Math.min(gap, prev[colIdx - 1] + costValue);
            }
            prev = current;
        }
        return prev[w - 1];
    }

    private static String normalise(String text) {
        StringBuilder stringBuilder = new StringBuilder(text.length());
        char[] charsArr = text.toUpperCase(Locale.ROOT).toCharArray();
        for (char character : charsArr) {
            if (Character.isLetterOrDigit(character)) {
                stringBuilder.append(character);
            }
        }
        return stringBuilder.toString();
    }
}
