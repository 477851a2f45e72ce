package com.example.ledger;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;

/** Arithmetic on cents that neither makes nor loses one. */
public final class Amounts {
    private Amounts() {}

    /** Shares out an amount by weight. What rounding leaves over goes to those who lost most by it. */
    public static long[] allocate(long cents, int[] weights) {
        long totalWeight = Arrays.stream(weights).asLongStream().sum();
        final long[] shares = new long[weights.length];
        long[] remainders = new long[weights.length];
        long leftover = cents;
        for (int j = 0; j < weights.length; j++) {
            final long product = Math.multiplyExact(cents, weights[j]);
            shares[j] = Math.floorDiv(product, totalWeight);
            remainders[j] = Math.floorMod(product, totalWeight);
            leftover -= shares[j];
        }
        while (leftover > 0) {
            int index = indexOfLargest(remainders);
            shares[index]++;
            remainders[index] = -1;
            leftover--;
        }
        return shares;
    }

    private static int indexOfLargest(long[] values) {
        int best = 0;
        for (int idx = 1; idx < values.length; idx++) {
            final long val = values[idx];
            if (val > values[best]) {
                best = idx;
            }
        }
        return best;
    }

    public static long percentOf(long cents, BigDecimal percent) {
        final BigDecimal base = BigDecimal.valueOf(cents);
        final BigDecimal moveFraction = percent.movePointLeft(2);
        final BigDecimal result = base.multiply(moveFraction).setScale(0, RoundingMode.HALF_EVEN);
        return result.longValueExact();
    }

    public static long parse(String input) {
        final String text = input.strip();
        final boolean isNegative = text.startsWith("-") || text.endsWith("-");
        int pos = Math.max(text.lastIndexOf('.'), text.lastIndexOf(','));
        boolean hasFraction = (pos >= 0) && text.substring(pos).replace("-", "").length() == 3;
        StringBuilder digits = new StringBuilder();
        for (char ch : text.toCharArray()) {
            if (Character.isDigit(ch)) {
                digits.append(ch);
            } else if ("-+.,' ".indexOf(ch) < 0) {
                throw new NumberFormatException("Not an amount: " + input);
            }
        }
        long value = Long.parseLong(digits.toString()) * (hasFraction ? 1 : 100);
        return isNegative ? -value : value;
    }

    public static String format(long cents) {
        long magnitude = Math.abs(cents);
        String wholeText = Long.toString(magnitude / 100);
        StringBuilder stringBuilder = new StringBuilder(wholeText);
        for (int pos = wholeText.length() - 3; pos > 0; pos -= 3) {
            stringBuilder.insert(pos, ',');
        }
        String suffixString = String.format(".%02d", magnitude % 100);
        final String signText = cents < 0 ? "-" : "";
        return signText + stringBuilder + suffixString;
    }
}
