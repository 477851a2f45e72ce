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
        try (BufferedReader br = Files.newBufferedReader(file)) {
            String header = br.readLine();
            if (header == null) {
                return payments;
            }
            char delim = guessDelimiter(header);
            Map<String, Integer> columnMap = indexColumns(split(header, delim));
            int lineNumber = 1;
            String ln;
            while ((ln = br.readLine()) != null) {
                lineNumber++;
                List<String> fieldList = split(ln, delim);
                try {
                    Payment paymentNumber = toPayment(fieldList, columnMap);
                    payments.add(paymentNumber);
                } catch (IllegalArgumentException e) {
                    String msg = file.getFileName() + ":" + lineNumber + ": " + e.getMessage();
                    warnings.add(msg);
                }
            }
        }
        return payments;
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    private static char guessDelimiter(String header) {
        char bestChar = ',';
        int maxCount = 0;
        for (char candidateChar : new char[] {',', ';', '\t'}) {
            int numValues = split(header, candidateChar).size();
            if (numValues > maxCount) {
                maxCount = numValues;
                bestChar = candidateChar;
            }
        }
        return bestChar;
    }

    static List<String> split(String line, char delimiter) {
        List<String> tokens = new ArrayList<>();
        StringBuilder buf = new StringBuilder();
        boolean quoted = false;
        int size = line.length();
        for (int pos = 0; pos < size; pos++) {
            char c = line.charAt(pos);
            boolean isEscaped = quoted && line.startsWith("\"\"", pos);
            if (isEscaped) {
                buf.append(c);
                pos++;
            } else if (c == '"') {
                quoted = !quoted;
            } else if (c == delimiter && !quoted) {
                tokens.add(buf.toString());
                buf.setLength(0);
            } else {
                buf.append(c);
            }
        }
        tokens.add(buf.toString());
        return tokens;
    }

    private static Map<String, Integer> indexColumns(List<String> titles) {
        Map<String, Integer> columns = new HashMap<>();
        int index = 0;
        for (String title : titles) {
            String propertyKey = title.strip().toLowerCase(Locale.ROOT);
            columns.putIfAbsent(propertyKey, index++);
        }
        return columns;
    }

    private static Payment toPayment(List<String> fields, Map<String, Integer> columns) {
        LocalDate date = parseDate(cell(fields, columns, "date"));
        String nameVal = cell(fields, columns, "payer");
        String theReference = cell(fields, columns, "reference");
        long amount = Amounts.parse(cell(fields, columns, "amount"));
        return new Payment(date, nameVal, theReference, amount);
    }

    private static String cell(List<String> fields, Map<String, Integer> columns, String title) {
        Integer pos = columns.get(title);
        if (pos == null || pos >= fields.size()) {
            throw new IllegalArgumentException("No " + title);
        }
        String s = fields.get(pos);
        return s.strip();
    }

    private static LocalDate parseDate(String text) {
        DateTimeParseException failureException = null;
        for (String pattern : DATE_PATTERNS) {
            DateTimeFormatter formatter = DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH);
            try {
                return LocalDate.parse(text, formatter);
            } catch (DateTimeParseException e) {
                failureException = e;
            }
        }
        throw new IllegalArgumentException("Not a date: " + text, failureException);
    }
}
