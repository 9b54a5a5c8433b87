{% from "macros.xml" import caption, mention, pages, paragraph, picture, run, runs, table, to_fill %}
{% set new_page, with_next = "<w:pageBreakBefore/>", "<w:keepNext/>" %}
{% macro prose(passage) %}
{% for sentence in passage.sentences %}
{% set mentions = sentence.exhibits|select("in", tables)|list + sentence.exhibits|select("in", figures)|list %}
{{ run(sentence.text ~ (" (" if mentions else ". ")) }}
{% for it in mentions %}{{ mention("Table", tables[it].number) if it in tables else mention("Figure", figures[it].number) }}{{ run("). " if loop.last else ", ") }}{% endfor %}
{% endfor %}
{{ to_fill(passage.to_add) if passage.to_add }}
{% endmacro %}
{% macro in_abstract(passages) %}
{% for passage in passages %}{% for sentence in passage.sentences if sentence.is_in_abstract %}{{ run(sentence.text ~ ". ") }}{% endfor %}{% endfor %}
{% endmacro %}
{% macro labelled(label, content) %}{{ paragraph("BodyText", run(label ~ ": ", "Strong") + content) }}{% endmacro %}
<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture">
<w:body>
{{ paragraph("Title", subject.network.title) }}
{{ paragraph("BodyText", to_fill("Authors, affiliations and the corresponding author.")) }}
{{ paragraph("BodyText", to_fill("Save this draft under another name before you edit it. Replace each shaded prompt. Let the title name the patients, the outcome, and whether the model was developed or evaluated.")) }}
{% if subject.network.description %}{{ paragraph("BodyText", subject.network.description) }}{% endif %}
{% if subject.alerts %}{{ paragraph("Notice", (subject.alerts + subject.simulations)|join(" ")) }}{% endif %}

{{ paragraph("Heading1", "Abstract") }}
{{ labelled("Background", to_fill("The clinical problem, and the aim.")) }}
{{ labelled("Methods", in_abstract(draft.methods)) }}
{{ labelled("Results", in_abstract(draft.results) + to_fill("Give only the results that matter most.")) }}
{{ labelled("Conclusions", to_fill("What the results mean.")) }}

{{ paragraph("Heading1", "Introduction", new_page) }}
{{ paragraph("BodyText", to_fill("The clinical background, existing models, who the model is for, any known inequalities, and the aims.")) }}
{% for heading, passages in (("Methods", draft.methods), ("Results", draft.results)) %}
{{ paragraph("Heading1", heading) }}
{% for passage in passages %}
{{ paragraph("Heading2", passage.heading) }}
{{ paragraph("BodyText", prose(passage)) }}
{% endfor %}
{% endfor %}

{{ paragraph("Heading1", "Discussion") }}
{{ paragraph("BodyText", to_fill("What the results mean beside other work, how the model would be used, and the next steps.")) }}
{{ paragraph("Heading2", "Limitations") }}
{{ paragraph("BodyText", to_fill("These limits of the model follow from how it was made and tested. Discuss them, with your own."), with_next) }}
{% if not subject.validated or subject.validated.is_on_training_data %}{{ paragraph("ListBullet", "No validation on other patients is reported here.") }}{% endif %}
{% for limit in limits %}{{ paragraph("ListBullet", limit) }}{% endfor %}
{{ paragraph("Heading1", "Declarations") }}
{{ paragraph("BodyText", to_fill("Ethical approval, funding, competing interests, protocol and registration, and how patients and the public were involved. Where readers can get the data, and network.json, which holds the whole model.")) }}
{{ paragraph("Heading1", "References") }}
{% for reference in draft.references %}{{ paragraph("Bibliography", reference) }}{% endfor %}
{{ paragraph("Legend", "", pages()) }}

{% for exhibit, it in tables.items() %}
{% if loop.first %}{{ paragraph("Heading1", "Tables") }}{% endif %}
{{ caption("Table", it.number, exhibit.caption, with_next) }}
{{ table(it) }}
{% if loop.last or loop.nextitem[1].columns.is_landscape != it.columns.is_landscape %}{{ paragraph("Legend", "", pages(it.columns.is_landscape)) }}{% endif %}
{% endfor %}

{% for exhibit, it in figures.items() %}
{% if loop.first %}{{ paragraph("Heading1", "Figures") }}{% endif %}
{{ paragraph("Figure", picture(it, exhibit.caption)) }}
{{ caption("Figure", it.number, exhibit.caption, with_next if it.legends else "") }}
{% for line in it.legends %}{{ paragraph("Legend", runs(line)) }}{% endfor %}
{% endfor %}

{% if checklist %}
{{ paragraph("Heading1", "Supplement: TRIPOD+AI checklist", new_page if figures else "") }}
{{ table(checklist) }}
{% endif %}
{{ pages() }}
</w:body>
</w:document>
