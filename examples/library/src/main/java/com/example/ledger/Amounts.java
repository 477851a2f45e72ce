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
        long[] shares = new long[weights.length];
        long[] remainders = new long[weights.length];
        long leftover = cents;
        for (int i = 0; i < weights.length; i++) {
            long product = Math.multiplyExact(cents, weights[i]);
            shares[i] = Math.floorDiv(product, totalWeight);
            remainders[i] = Math.floorMod(product, totalWeight);
            leftover -= shares[i];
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
        for (int pos = 1; pos < values.length; pos++) {
            long candidate = values[pos];
            if (candidate > values[best]) {
                best = pos;
            }
        }
        return best;
    }

    public static long percentOf(long cents, BigDecimal percent) {
        BigDecimal base = BigDecimal.valueOf(cents);
        BigDecimal fraction = percent.movePointLeft(2);
        BigDecimal result = base.multiply(fraction).setScale(0, RoundingMode.HALF_EVEN);
        return result.longValueExact();
    }

    public static long parse(String input) {
        String text = input.strip();
        boolean negative = text.startsWith("-") || text.endsWith("-");
        int separator = Math.max(text.lastIndexOf('.'), text.lastIndexOf(','));
        boolean hasFraction = separator >= 0 && text.substring(separator).replace("-", "").length() == 3;
        StringBuilder digits = new StringBuilder();
        for (char ch : text.toCharArray()) {
            if (Character.isDigit(ch)) {
                digits.append(ch);
            } else if ("-+.,' ".indexOf(ch) < 0) {
                throw new NumberFormatException("Not an amount: " + input);
            }
        }
        long value = Long.parseLong(digits.toString()) * (hasFraction ? 1 : 100);
        return negative ? -value : value;
    }

    public static String format(long cents) {
        long magnitude = Math.abs(cents);
        String whole = Long.toString(magnitude / 100);
        StringBuilder builder = new StringBuilder(whole);
        for (int offset = whole.length() - 3; offset > 0; offset -= 3) {
            builder.insert(offset, ',');
        }
        String suffix = String.format(".%02d", magnitude % 100);
        String sign = cents < 0 ? "-" : "";
        return sign + builder + suffix;
    }
}
