{# A `ReportTable` in Word's XML. It has only horizontal lines, as journals set tables.
   Widths are in twentieths of a point, and a line's thickness is in eighths of a point. #}

{% macro cell(text, width, is_centred, stays_with_next, fill="", span=1) %}
<w:tc>
  <w:tcPr>
    <w:tcW w:type="dxa" w:w="{{ width }}"/>
    {% if span > 1 %}<w:gridSpan w:val="{{ span }}"/>{% endif %}
    {% if fill %}<w:shd w:val="clear" w:color="auto" w:fill="{{ fill }}"/>{% endif %}
  </w:tcPr>
  <w:p>
    <w:pPr>
      <w:pStyle w:val="{{ style_id }}"/>
      {% if stays_with_next %}<w:keepNext/>{% endif %}
      {% if is_centred %}<w:jc w:val="center"/>{% endif %}
    </w:pPr>
    <w:r>
      {# Only headings are shaded, and they are also bold. #}
      {% if fill %}<w:rPr><w:b/></w:rPr>{% endif %}
      {% for line in text.splitlines() %}
      {% if not loop.first %}<w:br/>{% endif %}
      <w:t xml:space="preserve">{{ line }}</w:t>
      {% endfor %}
    </w:r>
  </w:p>
</w:tc>
{% endmacro %}

<w:tbl xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
  <w:tblPr>
    <w:tblW w:type="auto" w:w="0"/>
    <w:tblBorders>
      <w:top w:val="single" w:sz="8" w:color="444444"/>
      <w:bottom w:val="single" w:sz="8" w:color="444444"/>
      <w:insideH w:val="single" w:sz="2" w:color="CCCCCC"/>
    </w:tblBorders>
    <w:tblLayout w:type="fixed"/>
    <w:tblCellMar>
      <w:left w:w="40" w:type="dxa"/>
      <w:right w:w="40" w:type="dxa"/>
    </w:tblCellMar>
  </w:tblPr>
  <w:tblGrid>
    {% for width in widths %}<w:gridCol w:w="{{ width }}"/>{% endfor %}
  </w:tblGrid>

  {# No page break splits a row, and the headings are repeated on each page. #}
  <w:tr>
    <w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
    {% for text in table.headings %}
    {{ cell(text, widths[loop.index0], table.is_centred[loop.index0], stays_with_next=True, fill="E2E2E2") }}
    {% endfor %}
  </w:tr>

  {% for line in table.lines %}
  {# A short table stays on one page, and the last row of any table stays with its note. #}
  {% set stays_with_next = table.fits_a_page or loop.last %}
  <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    {% if line | length < widths | length %}
    {{ cell(line[0], widths | sum, is_centred=False, stays_with_next=True, fill="F2F2F2", span=widths | length) }}
    {% else %}
    {% for text in line %}
    {{ cell(text, widths[loop.index0], table.is_centred[loop.index0], stays_with_next) }}
    {% endfor %}
    {% endif %}
  </w:tr>
  {% endfor %}
</w:tbl>
