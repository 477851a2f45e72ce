package com.example.ledger;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Reads the CSV exports of banks, which agree on very little. */
public final class StatementParser {
    private static final List<String> DATE_PATTERNS = List.of("uuuu-MM-dd", "dd.MM.uuuu", "d MMM uuuu");

    private final List<String> warnings = new ArrayList<>();

    public List<Payment> read(Path file) throws IOException {
        List<Payment> payments = new ArrayList<>();
        try (BufferedReader reader = Files.newBufferedReader(file)) {
            String header = reader.readLine();
            if (header == null) {
                return payments;
            }
            char delimiter = guessDelimiter(header);
            Map<String, Integer> columns = indexColumns(split(header, delimiter));
            int lineNumber = 1;
            String line;
            while ((line = reader.readLine()) != null) {
                lineNumber++;
                List<String> fields = split(line, delimiter);
                try {
                    Payment payment = toPayment(fields, columns);
                    payments.add(payment);
                } catch (IllegalArgumentException e) {
                    String message = file.getFileName() + ":" + lineNumber + ": " + e.getMessage();
                    warnings.add(message);
                }
            }
        }
        return payments;
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    private static char guessDelimiter(String header) {
        char best = ',';
        int maxCount = 0;
        for (char candidate : new char[] {',', ';', '\t'}) {
            int count = split(header, candidate).size();
            if (count > maxCount) {
                maxCount = count;
                best = candidate;
            }
        }
        return best;
    }

    static List<String> split(String line, char delimiter) {
        List<String> parts = new ArrayList<>();
        StringBuilder buffer = new StringBuilder();
        boolean quoted = false;
        int length = line.length();
        for (int i = 0; i < length; i++) {
            char c = line.charAt(i);
            boolean escaped = quoted && line.startsWith("\"\"", i);
            if (escaped) {
                buffer.append(c);
                i++;
            } else if (c == '"') {
                quoted = !quoted;
            } else if (c == delimiter && !quoted) {
                parts.add(buffer.toString());
                buffer.setLength(0);
            } else {
                buffer.append(c);
            }
        }
        parts.add(buffer.toString());
        return parts;
    }

    private static Map<String, Integer> indexColumns(List<String> titles) {
        Map<String, Integer> positions = new HashMap<>();
        int index = 0;
        for (String title : titles) {
            String key = title.strip().toLowerCase(Locale.ROOT);
            positions.putIfAbsent(key, index++);
        }
        return positions;
    }

    private static Payment toPayment(List<String> fields, Map<String, Integer> columns) {
        LocalDate date = parseDate(cell(fields, columns, "date"));
        String name = cell(fields, columns, "payer");
        String reference = cell(fields, columns, "reference");
        long amount = Amounts.parse(cell(fields, columns, "amount"));
        return new Payment(date, name, reference, amount);
    }

    private static String cell(List<String> fields, Map<String, Integer> columns, String title) {
        Integer position = columns.get(title);
        if (position == null || position >= fields.size()) {
            throw new IllegalArgumentException("No " + title);
        }
        String value = fields.get(position);
        return value.strip();
    }

    private static LocalDate parseDate(String text) {
        DateTimeParseException failure = null;
        for (String pattern : DATE_PATTERNS) {
            DateTimeFormatter formatter = DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH);
            try {
                return LocalDate.parse(text, formatter);
            } catch (DateTimeParseException ex) {
                failure = ex;
            }
        }
        throw new IllegalArgumentException("Not a date: " + text, failure);
    }
}
