{# PowerPoint's "Appear": the first effect of a step is "On Click", and the others are "With Previous". #}
<p:timing xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main">
  <p:tnLst><p:par><p:cTn id="{{ id() }}" dur="indefinite" restart="never" nodeType="tmRoot"><p:childTnLst>
    <p:seq concurrent="1" nextAc="seek">
      <p:cTn id="{{ id() }}" dur="indefinite" nodeType="mainSeq"><p:childTnLst>
      {% for effects in clicks %}
        <p:par><p:cTn id="{{ id() }}" fill="hold">
          <p:stCondLst><p:cond delay="indefinite"/></p:stCondLst>
          <p:childTnLst><p:par><p:cTn id="{{ id() }}" fill="hold">
            <p:stCondLst><p:cond delay="0"/></p:stCondLst>
            <p:childTnLst>
            {% for shape, paragraph, is_frame in effects %}
              <p:par><p:cTn id="{{ id() }}" presetID="1" presetClass="entr" presetSubtype="0" fill="hold"
                {% if shape in whole %} grpId="0" {% endif %}
                nodeType="{{ 'clickEffect' if loop.first else 'withEffect' }}">
                <p:stCondLst><p:cond delay="0"/></p:stCondLst>
                <p:childTnLst><p:set>
                  <p:cBhvr>
                    <p:cTn id="{{ id() }}" dur="1" fill="hold"><p:stCondLst><p:cond delay="0"/></p:stCondLst></p:cTn>
                    <p:tgtEl><p:spTgt spid="{{ shape }}">
                      {%- if paragraph is not none %}<p:txEl><p:pRg st="{{ paragraph }}" end="{{ paragraph }}"/></p:txEl>{% endif -%}
                    </p:spTgt></p:tgtEl>
                    <p:attrNameLst><p:attrName>style.visibility</p:attrName></p:attrNameLst>
                  </p:cBhvr>
                  <p:to><p:strVal val="visible"/></p:to>
                </p:set></p:childTnLst>
              </p:cTn></p:par>
            {% endfor %}
            </p:childTnLst>
          </p:cTn></p:par></p:childTnLst>
        </p:cTn></p:par>
      {% endfor %}
      </p:childTnLst></p:cTn>
      <p:prevCondLst><p:cond evt="onPrev" delay="0"><p:tgtEl><p:sldTgt/></p:tgtEl></p:cond></p:prevCondLst>
      <p:nextCondLst><p:cond evt="onNext" delay="0"><p:tgtEl><p:sldTgt/></p:tgtEl></p:cond></p:nextCondLst>
    </p:seq>
  </p:childTnLst></p:cTn></p:par></p:tnLst>
  {% if whole %}
  <p:bldLst>{% for shape in whole %}<p:bldP spid="{{ shape }}" grpId="0" animBg="1"/>{% endfor %}</p:bldLst>
  {% endif %}
</p:timing>
