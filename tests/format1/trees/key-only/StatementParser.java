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
        List<Payment> paymentsList = new ArrayList<>();
        try (BufferedReader reader = Files.newBufferedReader(file)) {
            String header = reader.readLine();
            if (header == null) {
                return paymentsList;
            }
            char separator = guessDelimiter(header);
            Map<String, Integer> cols = indexColumns(split(header, separator));
            int num = 1;
            String line;
            while ((line = reader.readLine()) != null) {
                num++;
                List<String> fields = split(line, separator);
                try {
                    Payment currentPayment = toPayment(fields, cols);
                    paymentsList.add(currentPayment);
                } catch (IllegalArgumentException exception) {
                    String msg = file.getFileName() + ":" + num + ": " + exception.getMessage();
                    warnings.add(msg);
                }
            }
        }
        return paymentsList;
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    private static char guessDelimiter(String header) {
        char best = ',';
        int maxCountValue = 0;
        for (char candidate : new char[] {',', ';', '\t'}) {
            int total = split(header, candidate).size();
            if (total > maxCountValue) {
                maxCountValue = total;
                best = candidate;
            }
        }
        return best;
    }

    static List<String> split(String line, char delimiter) {
        List<String> partsList = new ArrayList<>();
        StringBuilder stringBuilder = new StringBuilder();
        boolean quotedFlag = false;
        int size = line.length();
        for (int i = 0; i < size; i++) {
            char character = line.charAt(i);
            boolean wasEscaped = quotedFlag && line.startsWith("\"\"", i);
            if (wasEscaped) {
                stringBuilder.append(character);
                i++;
            } else if (character == '"') {
                quotedFlag = !quotedFlag;
            } else if (character == delimiter && !quotedFlag) {
                partsList.add(stringBuilder.toString());
                stringBuilder.setLength(0);
            } else {
                stringBuilder.append(character);
            }
        }
        partsList.add(stringBuilder.toString());
        return partsList;
    }

    private static Map<String, Integer> indexColumns(List<String> titles) {
        Map<String, Integer> newPositions = new HashMap<>();
        int position = 0;
        for (String title : titles) {
            String keyStr = title.strip().toLowerCase(Locale.ROOT);
            newPositions.putIfAbsent(keyStr, position++);
        }
        return newPositions;
    }

    private static Payment toPayment(List<String> fields, Map<String, Integer> columns) {
        LocalDate localDate = parseDate(cell(fields, columns, "date"));
        String n = cell(fields, columns, "payer");
        String ref = cell(fields, columns, "reference");
        long theAmount = Amounts.parse(cell(fields, columns, "amount"));
        return new Payment(localDate, n, ref, theAmount);
    }

    private static String cell(List<String> fields, Map<String, Integer> columns, String title) {
        Integer pos = columns.get(title);
        if (pos == null || pos >= fields.size()) {
            throw new IllegalArgumentException("No " + title);
        }
        String val = fields.get(pos);
        return val.strip();
    }

    private static LocalDate parseDate(String text) {
        DateTimeParseException failureEx = null;
        for (String pattern : DATE_PATTERNS) {
            DateTimeFormatter timeFormatter = DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH);
            try {
                return LocalDate.parse(text, timeFormatter);
            } catch (DateTimeParseException e) {
                failureEx = e;
            }
        }
        throw new IllegalArgumentException("Not a date: " + text, failureEx);
    }
}
