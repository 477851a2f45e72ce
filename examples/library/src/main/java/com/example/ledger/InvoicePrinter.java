package com.example.ledger;

import java.math.BigDecimal;
import java.time.format.DateTimeFormatter;
import java.time.format.FormatStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Lays an invoice out as plain text. */
public final class InvoicePrinter {
    private final TaxTable taxes;
    private final int pageWidth;

    public InvoicePrinter(TaxTable taxes, int pageWidth) {
        this.taxes = taxes;
        this.pageWidth = pageWidth;
    }

    public String print(Invoice invoice, Locale locale) {
        StringBuilder out = new StringBuilder(heading(invoice, locale));
        int column = amountWidth(invoice);
        for (Invoice.Item item : invoice.items()) {
            String label = item.quantity() + " x " + item.description();
            List<String> lines = wrap(label, pageWidth - column - 2);
            String tail = lines.remove(lines.size() - 1);
            for (String line : lines) {
                out.append(line).append('\n');
            }
            out.append(row(tail, item.unitPrice() * item.quantity()));
        }
        String rule = "-".repeat(pageWidth);
        out.append(rule).append('\n');
        for (Map.Entry<BigDecimal, Long> entry : taxes.taxByRate(invoice).entrySet()) {
            String caption = "Tax at " + entry.getKey().toPlainString() + "%";
            out.append(row(caption, entry.getValue()));
        }
        return out.append(row("Total", taxes.gross(invoice))).toString();
    }

    private String heading(Invoice invoice, Locale locale) {
        DateTimeFormatter format = DateTimeFormatter.ofLocalizedDate(FormatStyle.LONG).withLocale(locale);
        String title = "Invoice " + invoice.number();
        int indent = Math.max(0, (pageWidth - title.length()) / 2);
        String deadline = format.format(invoice.due());
        return " ".repeat(indent) + title + "\n\n" + invoice.customer() + "\nDue " + deadline + "\n\n";
    }

    private static int amountWidth(Invoice invoice) {
        int max = 0;
        for (Invoice.Item position : invoice.items()) {
            int length = Amounts.format(position.unitPrice() * position.quantity()).length();
            max = Math.max(max, length);
        }
        return max;
    }

    private String row(String label, long cents) {
        String text = Amounts.format(cents);
        int padding = Math.max(1, pageWidth - label.length() - text.length());
        return label + " ".repeat(padding) + text + "\n";
    }

    static List<String> wrap(String text, int limit) {
        List<String> result = new ArrayList<>();
        StringBuilder current = new StringBuilder();
        String[] words = text.strip().split("\\s+");
        for (String word : words) {
            boolean empty = current.isEmpty();
            int size = current.length() + word.length() + 1;
            if (!empty && size > limit) {
                result.add(current.toString());
                current.setLength(0);
            } else if (!empty) {
                current.append(' ');
            }
            current.append(word);
        }
        result.add(current.toString());
        return result;
    }
}
