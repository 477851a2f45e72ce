package com.example.ledger;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Letters to customers who are late. */
public final class Reminders {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");
    private static final int[] AGE_LIMITS = {0, 30, 60, 90};

    private Reminders() {}

    public static Map<String, long[]> ageing(List<Invoice> unpaid, LocalDate today) {
        Map<String, long[]> report = new TreeMap<>();
        for (Invoice invoice : unpaid) {
            int age = Math.toIntExact(ChronoUnit.DAYS.between(invoice.due(), today));
            int position = Arrays.binarySearch(AGE_LIMITS, age);
            int bucket = position >= 0 ? position : -position - 1;
            report.putIfAbsent(invoice.customer(), new long[AGE_LIMITS.length + 1]);
            long[] totals = report.get(invoice.customer());
            totals[bucket] += invoice.net();
        }
        return report;
    }

    public static List<String> letters(List<Invoice> unpaid, LocalDate today, String template) {
        List<String> messages = new ArrayList<>();
        for (Map.Entry<String, long[]> entry : ageing(unpaid, today).entrySet()) {
            long[] buckets = entry.getValue();
            long overdue = Arrays.stream(buckets).skip(1).sum();
            if (overdue > 0) {
                boolean urgent = buckets[buckets.length - 1] > 0;
                LocalDate deadline = today.plusDays(urgent ? 7 : 14);
                Map<String, String> values = Map.of(
                        "customer", entry.getKey(), "sum", Amounts.format(overdue), "date", deadline.toString());
                String body = fill(template, values);
                messages.add(body);
            }
        }
        return messages;
    }

    static String fill(String template, Map<String, String> values) {
        Matcher matcher = PLACEHOLDER.matcher(template);
        StringBuilder output = new StringBuilder();
        int start = 0;
        while (matcher.find()) {
            String name = matcher.group(1);
            String replacement = values.get(name);
            if (replacement == null) {
                throw new IllegalArgumentException("Unknown placeholder " + name);
            }
            output.append(template, start, matcher.start()).append(replacement);
            start = matcher.end();
        }
        String rest = template.substring(start);
        return output.append(rest).toString();
    }

    public static boolean isValidIban(String iban) {
        String compact = iban.replace(" ", "");
        if (!compact.matches("[A-Z]{2}\\d{2}[A-Z\\d]{11,30}")) {
            return false;
        }
        String rotated = compact.substring(4) + compact.substring(0, 4);
        int remainder = 0;
        for (char symbol : rotated.toCharArray()) {
            int digit = Character.digit(symbol, 36);
            int scale = digit < 10 ? 10 : 100;
            remainder = (remainder * scale + digit) % 97;
        }
        return remainder == 1;
    }
}
