def sample = new GroovyClassLoader().parseClass(new File(helper)).newInstance(folder: basedir)
sample.completePom(new File(readme))
sample.writeFactor('src/main/resources/scale.safetensors', 2)
def model = sample.file('src/main/java/demo/Scale.java').text
sample.file('src/main/java/demo/Spare.java').text = model.replace('class Scale', 'class Spare')
true
